#!/bin/bash
# usage: isolate.sh STATE_DIR COMMAND...
# Runs as the first process of new namespaces. Makes them fit for a kubelet, such that nothing
# it does reaches the machine's network, sysctls, cgroups or system folders, then runs COMMAND.
set -euo pipefail
state=$1
shift

hostname docparse-node

# Show only this cluster's subtree of each cgroup hierarchy.
umount --recursive /sys
mount -t sysfs sysfs /sys
mount -t tmpfs tmpfs /sys/fs/cgroup
while IFS=: read -r _ controllers _; do
  [[ $controllers ]] || continue
  folder=/sys/fs/cgroup/${controllers#name=}
  mkdir "$folder"
  mount -t cgroup -o "${controllers/#name=/none,name=}" cgroup "$folder"
done </proc/self/cgroup
mount -o remount,bind,ro /sys

# Sysctls are read-only, but for those of this network namespace.
mount --bind /proc/sys/net /proc/sys/net
mount --rbind /proc/sys /proc/sys
mount -o remount,bind,ro /proc/sys
if [[ -w /proc/sys/vm/overcommit_memory || -w /proc/sys/kernel/panic ]]; then
  echo "The machine's sysctls are still writable; not starting a kubelet." >&2
  exit 1
fi

private_file() {
  mkdir -p "$state/root$(dirname "$1")"
  echo "$2" >"$state/root$1"
  mount --bind "$state/root$1" "$1"
}

# The kubelet insists on these values. It reads private files, and the machine keeps its own.
private_file /proc/sys/vm/overcommit_memory 1
private_file /proc/sys/vm/panic_on_oom 0
private_file /proc/sys/kernel/panic 10
private_file /proc/sys/kernel/panic_on_oops 1
private_file /proc/sys/kernel/keys/root_maxkeys 1000000
private_file /proc/sys/kernel/keys/root_maxbytes 25000000
private_file /etc/resolv.conf ""
private_file /etc/hosts "127.0.0.1 localhost docparse-node"

# Images and volumes live in memory, and go with the namespace. Only the logs stay.
for folder in /run /dev/shm /var/lib; do
  mount -t tmpfs tmpfs "$folder"
done
mkdir "$state/log"
mount --bind "$state/log" /var/log
mount --make-rshared /

exec "$@"
