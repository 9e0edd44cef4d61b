"""Builds the images for the end-to-end tests. The product's own come from the same rules as `make images`."""

import shlex
import shutil
import ssl
import subprocess
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from hack import tools

REGISTRY = "localhost"
TAG = "e2e"
IMAGES = ("services", "operator", "runtime", "triton")
STORE = (tools.CACHE / "images").resolve()
LAYOUT = STORE / "layout"
"""The node's images as one OCI layout, which holds a layer that they share only once."""
PUBLIC_BASE = "docker.io/library/python:3.11-slim-bookworm"
BASE_PACKAGES = "python3,python3-venv,libpython3.11,ca-certificates"


def name_of(image: str) -> str:
    return f"{REGISTRY}/docparse-{image}:{TAG}"


@dataclass(frozen=True)
class Builder:
    command: tuple[str, ...]
    build_flags: tuple[str, ...] = ()

    def run(self, *arguments: str | Path) -> None:
        subprocess.run([*self.command, *arguments], check=True, cwd=tools.ROOT)

    def build_helper(self, image: str, files: dict[str, Path], base: str = "scratch") -> None:
        context = STORE / "context"
        shutil.rmtree(context, ignore_errors=True)
        context.mkdir(parents=True)
        for name, source in files.items():
            (shutil.copytree if source.is_dir() else shutil.copy2)(source, context / name)
        recipe = Path(__file__).with_name("Containerfile")
        flags = [f"--build-arg=BASE_IMAGE={base}", f"--target={image}", f"--tag={name_of(image)}", f"--file={recipe}"]
        self.run("build", *self.build_flags, *flags, context)
        shutil.rmtree(context)


DOCKER = Builder(("docker",))
# A mount namespace of its own, so that an interrupted build leaves nothing mounted.
BUILDAH = Builder(
    ("unshare", "--mount", "buildah", f"--root={STORE}/store", f"--runroot={STORE}/run", "--storage-driver=overlay"),
    ("--layers", "--pull-never", "--isolation=chroot"),
)


def build_with_docker() -> None:
    _build(DOCKER, PUBLIC_BASE)


def build_layout() -> None:
    """Builds from Debian's packages up, pulling no image."""
    certificates = Path(ssl.get_default_verify_paths().cafile or "/etc/ssl/certs/ca-certificates.crt")
    BUILDAH.build_helper("base", {"rootfs.tar": _debian_root(), "ca-certificates.crt": certificates})
    BUILDAH.build_helper("pause", {"catatonit": tools.on_path("catatonit", "a Debian package")})
    _build(BUILDAH, name_of("base"))
    shutil.rmtree(LAYOUT, ignore_errors=True)
    for name in map(name_of, ("pause", *IMAGES)):
        BUILDAH.run(
            "push", "--quiet", "--compression-format=zstd", "--compression-level=1", name, f"oci:{LAYOUT}:{name}"
        )


def _build(builder: Builder, base: str) -> None:
    builder.build_helper("services", {"minio": tools.minio(), "prometheus": tools.prometheus()}, base)
    builder.build_helper("triton-base", {"triton": tools.triton_server().parent.parent}, base)
    variables = {
        "BUILDER": shlex.join(builder.command),
        "BUILD_FLAGS": shlex.join(builder.build_flags),
        "REGISTRY": REGISTRY,
        "TAG": TAG,
        "OPERATOR_FLAGS": _build_arguments(BASE_IMAGE=base),
        "RUNTIME_FLAGS": _build_arguments(BASE_IMAGE=base, MODELS=str(tools.ocr_models().relative_to(tools.ROOT))),
        "TRITON_FLAGS": _build_arguments(
            BASE_IMAGE=name_of("triton-base"),
            ONNXRUNTIME=f"onnxruntime=={version('onnxruntime')}",
            EXPORT_FLAGS="--triton-backend python",
        ),
    }
    settings = [f"{name}={value}" for name, value in variables.items()]
    subprocess.run(["make", "--file=hack/cluster.mk", "build-images", *settings], check=True, cwd=tools.ROOT)


def _build_arguments(**arguments: str) -> str:
    return shlex.join(f"--build-arg={name}={value}" for name, value in arguments.items())


def _debian_root() -> Path:
    root = STORE / "rootfs.tar"
    if not root.exists():
        STORE.mkdir(parents=True, exist_ok=True)
        partial = STORE / "partial.tar"
        subprocess.run(["mmdebstrap", "--variant=apt", f"--include={BASE_PACKAGES}", "bookworm", partial], check=True)
        partial.rename(root)
    return root
