"""Triton, as a worker's sidecar or as the shared server of a namespace."""

from docparse.api import inference
from docparse_operator import kinds
from docparse_operator.kinds import Kind, Manifest
from docparse_operator.manifests.metadata import component_labels
from docparse_operator.manifests.pods import Pool, variables

SIDECAR_URL = f"127.0.0.1:{inference.TRITON_GRPC_PORT}"
VOLUMES = (
    {"name": "docparse-repository", "emptyDir": {}},
    {"name": "docparse-shm", "emptyDir": {"medium": "Memory", "sizeLimit": inference.TRITON_SHARED_MEMORY}},
)
_REPOSITORY_MOUNT = {"name": "docparse-repository", "mountPath": inference.TRITON_REPOSITORY}
_SHM_MOUNT = {"name": "docparse-shm", "mountPath": "/dev/shm"}
_READY = {"httpGet": {"path": inference.TRITON_READY_PATH, "port": inference.TRITON_HTTP_PORT}, "timeoutSeconds": 5}
# TensorRT and CANN compile every shape before the server is ready.
_STARTUP_SECONDS = 1800
# A container that prints no report explains itself with the end of its log.
_EXPLAINED_BY_LOG = {"terminationMessagePolicy": "FallbackToLogsOnError"}


def exporter(pool: Pool) -> Manifest:
    triton = pool.profile.triton
    return _EXPLAINED_BY_LOG | pool.container(
        kinds.EXPORT_CONTAINER,
        pool.profile.image,
        inference.export_command(triton.backend, triton.instances),
        resources=triton.resources,
        env=variables(pool.model_env() | pool.execution_env()),
        mounts=[_REPOSITORY_MOUNT],
    )


def server(pool: Pool, devices: int) -> Manifest:
    container = pool.container(
        kinds.TRITON,
        pool.profile.triton.image,
        inference.triton_command(),
        resources=pool.profile.triton.resources,
        devices=devices,
        mounts=[_REPOSITORY_MOUNT, _SHM_MOUNT],
    )
    return container | {
        **_EXPLAINED_BY_LOG,
        "ports": [
            {"name": "grpc", "containerPort": inference.TRITON_GRPC_PORT},
            {"name": "triton-metrics", "containerPort": inference.TRITON_METRICS_PORT},
        ],
        "startupProbe": _READY | {"periodSeconds": 1, "failureThreshold": _STARTUP_SECONDS},
        "readinessProbe": _READY | {"periodSeconds": 5},
    }


def sidecar(pool: Pool, devices: int) -> Manifest:
    """An init container that keeps running. The kubelet stops it after the worker, so the Job completes."""
    container = server(pool, devices)
    # Triton asks for no credentials, so only its metrics leave the pod. It serves them once every model has loaded.
    private = ["--grpc-address=127.0.0.1", "--allow-http=false"]
    ready = {"httpGet": {"path": "/metrics", "port": inference.TRITON_METRICS_PORT}}
    return container | {
        "restartPolicy": "Always",
        "command": [*container["command"], *private],
        **{probe: container[probe] | ready for probe in ("startupProbe", "readinessProbe")},
    }


def shared_name(profile: str) -> str:
    return f"docparse-triton-{profile}"


def shared_url(namespace: str, profile: str) -> str:
    return f"{shared_name(profile)}.{namespace}.svc:{inference.TRITON_GRPC_PORT}"


def shared_deployment(pool: Pool, namespace: str, owners: list[Manifest], replicas: int) -> Manifest:
    metadata = _shared_metadata(pool, namespace, owners)
    devices = 1 if pool.profile.resource else 0
    template = pool.pod(
        metadata["labels"],
        [server(pool, devices)],
        init_containers=[exporter(pool)],
        volumes=VOLUMES,
        holds_device=bool(devices),
    )
    spec = {
        "replicas": replicas,
        "selector": {"matchLabels": metadata["labels"]},
        # A surge would wait for a device that only the old pod can give up.
        "strategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
        "revisionHistoryLimit": 1,
        "template": template,
    }
    return Kind.DEPLOYMENT.header | {"metadata": metadata, "spec": spec}


def shared_service(pool: Pool, namespace: str, owners: list[Manifest]) -> Manifest:
    """Headless, so that each client sees every replica and spreads its requests."""
    metadata = _shared_metadata(pool, namespace, owners)
    ports = [{"name": "grpc", "port": inference.TRITON_GRPC_PORT}]
    spec = {"clusterIP": "None", "selector": metadata["labels"], "ports": ports}
    return Kind.SERVICE.header | {"metadata": metadata, "spec": spec}


def _shared_metadata(pool: Pool, namespace: str, owners: list[Manifest]) -> Manifest:
    labels = component_labels(kinds.TRITON) | {kinds.PROFILE_LABEL: pool.name}
    return {"name": shared_name(pool.name), "namespace": namespace, "labels": labels, "ownerReferences": owners}
