"""What every pod has in common. Each passes the `restricted` Pod Security level and holds no Kubernetes token."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from docparse.api.inference import engine_variables
from docparse.api.pods import PodSettings, Resources
from docparse.api.profiles import ImageSettings, Profile
from docparse.api.steps import SecretVariable
from docparse.api.writing import to_manifest
from docparse_operator.kinds import Manifest
from docparse_operator.manifests.metadata import without_empty

_USER = 65532
_POD_SECURITY = {
    "runAsNonRoot": True,
    "runAsUser": _USER,
    "runAsGroup": _USER,
    "fsGroup": _USER,
    "fsGroupChangePolicy": "OnRootMismatch",
    "seccompProfile": {"type": "RuntimeDefault"},
}
_CONTAINER_SECURITY = {
    "allowPrivilegeEscalation": False,
    "readOnlyRootFilesystem": True,
    "capabilities": {"drop": ["ALL"]},
}
_SCRATCH = "docparse-tmp"
# Vendors' base images ask their container runtimes for every device on the node.
_NO_DEVICES = {"NVIDIA_VISIBLE_DEVICES": "void"}


@dataclass(frozen=True)
class Pool:
    """A profile, ready to build pods from."""

    name: str
    profile: Profile
    images: ImageSettings

    def container(
        self,
        name: str,
        image: str,
        command: Sequence[str],
        *,
        resources: Resources,
        devices: int = 0,
        env: Sequence[Manifest] = (),
        mounts: Sequence[Manifest] = (),
    ) -> Manifest:
        amounts = to_manifest(resources)
        if devices and self.profile.resource:
            amounts["limits"][self.profile.resource] = devices
        basics = variables({"HOME": "/tmp"} | ({} if devices else _NO_DEVICES))
        return {
            "name": name,
            "image": self.images.resolve(image),
            "imagePullPolicy": self.images.pull_policy,
            "command": list(command),
            "env": [*basics, *self.profile.env, *env],
            "resources": without_empty(amounts),
            "securityContext": _CONTAINER_SECURITY,
            "volumeMounts": [{"name": _SCRATCH, "mountPath": "/tmp"}, *mounts, *self.profile.volume_mounts],
        }

    def pod(
        self,
        labels: dict[str, str],
        containers: Sequence[Manifest],
        *,
        init_containers: Sequence[Manifest] = (),
        volumes: Sequence[Manifest] = (),
        settings: PodSettings | None = None,
        holds_device: bool = False,
    ) -> Manifest:
        profile, settings = self.profile, settings or PodSettings()
        tolerations = [to_manifest(each) for each in settings.tolerations]
        spec = {
            "automountServiceAccountToken": False,
            "enableServiceLinks": False,
            "securityContext": _POD_SECURITY | profile.security_context,
            "serviceAccountName": profile.service_account_name,
            "imagePullSecrets": list(profile.image_pull_secrets),
            "priorityClassName": profile.priority_class_name,
            "runtimeClassName": profile.runtime_class_name if holds_device else None,
            "nodeSelector": settings.node_selector | profile.node_selector,
            "tolerations": [*profile.tolerations, *tolerations],
            "affinity": profile.affinity,
            "initContainers": list(init_containers),
            "containers": list(containers),
            "volumes": [{"name": _SCRATCH, "emptyDir": {}}, *volumes, *profile.volumes],
        }
        metadata = {
            "labels": settings.labels | profile.pod_labels | labels,
            "annotations": dict(profile.pod_annotations),
        }
        return {"metadata": metadata, "spec": without_empty(spec)}

    def model_env(self) -> dict[str, str]:
        """Which models. It is part of a result's identity, so every step needs it."""
        profile = self.profile
        return engine_variables(
            models=profile.models or None,
            model_sources=profile.model_sources or None,
            precision=profile.execution.precision,
        )

    def execution_env(self) -> dict[str, str]:
        """How the models run, for the container that runs or exports them."""
        execution = self.profile.execution
        return engine_variables(backend=execution.backend, backend_options=execution.options)


def variables(values: Mapping[str, str]) -> list[Manifest]:
    # The kubelet expands $(NAME) in a value. Unescaped, a URI could spell out a Secret's key.
    return [{"name": name, "value": value.replace("$", "$$")} for name, value in values.items()]


def secret_variables(wanted: Iterable[SecretVariable], *, optional: bool = True) -> list[Manifest]:
    return [
        {"name": each.name, "valueFrom": {"secretKeyRef": {"name": each.secret, "key": each.key, "optional": optional}}}
        for each in wanted
    ]
