"""The inside of the one-node cluster: starts its programs, runs a command, and exits, which ends them all.

Only `python -m hack.cluster` runs this, in namespaces of its own.
"""

import json
import os
import socket
import subprocess
import sys
from pathlib import Path

from hack import tools
from hack.cluster import images
from tests.support.control_plane import SERVICE_NETWORK, ControlPlane
from tests.support.processes import Process

ADDRESS = "10.244.0.1"
POD_NETWORK = "10.244.0.0/24"
BRIDGE = "cni0"
CONTAINERD_SOCKET = Path("/run/containerd/containerd.sock")


def main(state: Path, command: list[str]) -> int:
    _create_network()
    _start_containerd(state)
    with ControlPlane(state, ADDRESS, real_nodes=True) as plane:
        _start_coredns(plane)
        _start_kube_proxy(plane)
        ready = ("wait", "--for=condition=Ready", f"node/{socket.gethostname()}", "--timeout=5s")
        _start_kubelet(plane).wait_until(lambda: plane.succeeds(*ready))
        programs = f"{tools.kubernetes('kubectl').parent}{os.pathsep}{os.environ['PATH']}"
        environment = {**os.environ, **plane.env, "E2E_KUBECONFIG": str(plane.kubeconfig), "PATH": programs}
        return subprocess.run(command, env=environment).returncode


def _create_network() -> None:
    """A bridge for the pods and a route to the Services. There is no way out."""
    for command in (
        "ip link set lo up",
        # A fixed hardware address: a bridge otherwise takes a new one as pods come and go.
        f"ip link add {BRIDGE} address 02:00:00:00:00:01 type bridge",
        f"ip address add {ADDRESS}/24 dev {BRIDGE}",
        f"ip link set {BRIDGE} up",
        f"ip route add {SERVICE_NETWORK} dev {BRIDGE}",
        "sysctl -qw net.ipv4.ip_forward=1 net.bridge.bridge-nf-call-iptables=1",
    ):
        subprocess.run(command.split(), check=True)


def _start_containerd(state: Path) -> None:
    addresses = {"type": "host-local", "subnet": POD_NETWORK, "routes": [{"dst": str(SERVICE_NETWORK)}]}
    bridge = {"type": "bridge", "bridge": BRIDGE, "isGateway": True, "hairpinMode": True, "ipam": addresses}
    (state / "cni").mkdir()
    (state / "cni/pods.conflist").write_text(json.dumps({"cniVersion": "1.0.0", "name": "pods", "plugins": [bridge]}))
    (state / "containerd.toml").write_text(f"""
        version = 2
        disabled_plugins = ["io.containerd.internal.v1.opt"]
        [plugins."io.containerd.grpc.v1.cri"]
        sandbox_image = "{images.name_of("pause")}"
        restrict_oom_score_adj = true
        disable_apparmor = true
        disable_hugetlb_controller = true
        cni = {{ bin_dir = "/usr/lib/cni", conf_dir = "{state}/cni" }}
    """)
    Process(["containerd", "--config=containerd.toml"], state / "containerd.log").wait_until(CONTAINERD_SOCKET.exists)
    with subprocess.Popen(["tar", "--create", "."], cwd=images.LAYOUT, stdout=subprocess.PIPE) as archive:
        subprocess.run(["ctr", "--namespace=k8s.io", "images", "import", "-"], stdin=archive.stdout, check=True)


def _start_kubelet(plane: ControlPlane) -> Process:
    serving = str(plane.certificate("kubelet"))
    config = {
        "apiVersion": "kubelet.config.k8s.io/v1beta1",
        "kind": "KubeletConfiguration",
        "address": ADDRESS,
        "tlsCertFile": serving,
        "tlsPrivateKeyFile": serving,
        "authentication": {"x509": {"clientCAFile": str(plane.ca_file)}},
        "containerRuntimeEndpoint": f"unix://{CONTAINERD_SOCKET}",
        "protectKernelDefaults": True,
        "cgroupDriver": "cgroupfs",
        "failCgroupV1": False,
        "failSwapOn": False,
        "oomScoreAdj": 0,
        "resolvConf": "",
        "clusterDNS": [ADDRESS],
        "clusterDomain": "cluster.local",
        "volumePluginDir": str(plane.folder / "flex-volumes"),
        # An image cannot be pulled again, and a developer's disk is often nearly full.
        "imageGCHighThresholdPercent": 100,
        "evictionHard": {"memory.available": "100Mi"},
    }
    (plane.folder / "kubelet.json").write_text(json.dumps(config))
    kubeconfig = plane.kubeconfig_for(f"system:node:{socket.gethostname()}", "system:nodes")
    return _start(plane, "kubelet", "--config=kubelet.json", f"--kubeconfig={kubeconfig}", f"--node-ip={ADDRESS}")


def _start_kube_proxy(plane: ControlPlane) -> None:
    _start(
        plane,
        "kube-proxy",
        f"--kubeconfig={plane.kubeconfig_for('system:kube-proxy')}",
        "--proxy-mode=iptables",
        f"--cluster-cidr={POD_NETWORK}",
        "--conntrack-max-per-core=0",
        "--nodeport-addresses=primary",
    )


def _start_coredns(plane: ControlPlane) -> None:
    (plane.folder / "Corefile").write_text(f"""
        cluster.local:53 {{
            bind {ADDRESS}
            errors
            kubernetes cluster.local {{
                kubeconfig {plane.kubeconfig} test
            }}
        }}
    """)
    _start(plane, "coredns", "-conf=Corefile")


def _start(plane: ControlPlane, program: str, *flags: str) -> Process:
    return Process([tools.node(program), *flags], plane.folder / f"{program}.log")


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]), sys.argv[2:]))
