"""A real Kubernetes control plane: etcd, API server, controller manager and scheduler. It runs no pods."""

import contextlib
import ipaddress
import json
from pathlib import Path

import trustme

from hack import tools
from tests.support.kubectl import Kubectl
from tests.support.processes import LOOPBACK, Process, answers, free_ports

SERVICE_NETWORK = ipaddress.ip_network("10.96.0.0/16")


class ControlPlane(Kubectl):
    """A context manager. `kubeconfig` is an administrator's.

    Without `real_nodes`, the controllers that would taint and drain a Node object with no kubelet are off.
    """

    def __init__(self, folder: Path, address=LOOPBACK, real_nodes=False):
        folder.mkdir(parents=True, exist_ok=True)
        self.folder = folder.resolve()
        self.ca_file = self.folder / "ca.pem"
        self._address = address
        self._real_nodes = real_nodes
        self._port, self._etcd_port, self._etcd_peer_port = free_ports(3)
        self.server = f"https://{address}:{self._port}"
        self._ca = trustme.CA()
        self._ca.cert_pem.write_to_path(self.ca_file)
        super().__init__(self.kubeconfig_for("admin", "system:masters"))

    def __enter__(self):
        with contextlib.ExitStack() as self._stack:
            self._start_api_server(self._start_etcd())
            self._start_controllers()
            self._stack = self._stack.pop_all()
        return self

    def __exit__(self, *_):
        self._stack.close()

    def certificate(self, name, group=None, hosts=()):
        """One file with the key and the certificate, good for both ends of a connection."""
        path = self.folder / f"{name.replace(':', '-')}.pem"
        issued = self._ca.issue_cert(self._address, *hosts, common_name=name, organization_name=group)
        issued.private_key_and_cert_chain_pem.write_to_path(path)
        return path

    def kubeconfig_for(self, user, group=None):
        """`system:serviceaccount:NAMESPACE:NAME` gets exactly that service account's rights."""
        pem = self.certificate(user, group)
        cluster = {"server": self.server, "certificate-authority": str(self.ca_file)}
        config = {
            "apiVersion": "v1",
            "kind": "Config",
            "current-context": "test",
            "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test"}}],
            "clusters": [{"name": "test", "cluster": cluster}],
            "users": [{"name": "test", "user": {"client-certificate": str(pem), "client-key": str(pem)}}],
        }
        path = pem.with_suffix(".kubeconfig")
        path.write_text(json.dumps(config))
        path.chmod(0o600)
        return path

    def _start(self, program, *flags):
        process = Process([tools.kubernetes(program), *flags], self.folder / f"{program}.log")
        return self._stack.enter_context(process)

    def _start_etcd(self):
        clients, peers = (f"http://{LOOPBACK}:{port}" for port in (self._etcd_port, self._etcd_peer_port))
        self._start(
            "etcd",
            "--data-dir=etcd",
            "--unsafe-no-fsync",
            f"--listen-client-urls={clients}",
            f"--advertise-client-urls={clients}",
            f"--listen-peer-urls={peers}",
            f"--initial-advertise-peer-urls={peers}",
            f"--initial-cluster=default={peers}",
        ).wait_until(lambda: answers(f"{clients}/health"))
        return clients

    def _start_api_server(self, etcd):
        serving = self.certificate("kube-apiserver", hosts=[str(SERVICE_NETWORK[1]), "kubernetes.default.svc"])
        kubelet_client = self.certificate("kubelet-client", "system:masters")
        self._ca.issue_cert("service-accounts").private_key_pem.write_to_path(self.folder / "tokens.pem")
        self._start(
            "kube-apiserver",
            f"--etcd-servers={etcd}",
            f"--bind-address={self._address}",
            f"--advertise-address={self._address}",
            f"--secure-port={self._port}",
            # A loopback address is refused as an endpoint of the `kubernetes` Service.
            f"--endpoint-reconciler-type={'lease' if self._real_nodes else 'none'}",
            f"--tls-cert-file={serving}",
            f"--tls-private-key-file={serving}",
            f"--client-ca-file={self.ca_file}",
            "--authorization-mode=Node,RBAC",
            "--enable-admission-plugins=OwnerReferencesPermissionEnforcement",
            f"--disable-admission-plugins={'' if self._real_nodes else 'TaintNodesByCondition'}",
            "--service-account-issuer=https://kubernetes.default.svc",
            "--service-account-key-file=tokens.pem",
            "--service-account-signing-key-file=tokens.pem",
            f"--service-cluster-ip-range={SERVICE_NETWORK}",
            f"--kubelet-client-certificate={kubelet_client}",
            f"--kubelet-client-key={kubelet_client}",
            f"--kubelet-certificate-authority={self.ca_file}",
            "--kubelet-preferred-address-types=InternalIP",
        ).wait_until(lambda: self.succeeds("get", "--raw=/readyz"))

    def _start_controllers(self):
        alone = ("--secure-port=0", "--leader-elect=false")
        self._start("kube-scheduler", f"--kubeconfig={self.kubeconfig_for('system:kube-scheduler')}", *alone)
        self._start(
            "kube-controller-manager",
            f"--kubeconfig={self.kubeconfig}",
            *alone,
            f"--controllers={'*' if self._real_nodes else '*,-node-lifecycle-controller'}",
            "--kube-api-qps=200",
            "--kube-api-burst=400",
            "--service-account-private-key-file=tokens.pem",
            f"--root-ca-file={self.ca_file}",
            f"--flex-volume-plugin-dir={self.folder}/flex-volumes",
        ).wait_until(lambda: self.succeeds("get", "serviceaccount", "default"))
