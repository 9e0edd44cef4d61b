"""Files from the Hugging Face hub, or from the mirror that HF_ENDPOINT names."""

import re
from pathlib import Path, PurePosixPath

from docparse.errors import SetupError
from docparse.inference.cache import file_sha256
from docparse.inference.definition import Hub

_URI = re.compile(r"hf://([\w.-]+/[\w.-]+)@([\w.-]+)/([\w./-]+)#sha256=([0-9a-f]{64})")


class HubError(Exception):
    pass


def parse_uri(uri: str) -> Hub:
    if not (match := _URI.fullmatch(uri)):
        raise SetupError(f"{uri} is not of the form hf://OWNER/REPO@REVISION/FILE#sha256=HEX")
    return Hub(*match.groups())


def fetch(hub: Hub, companion: str | None, cache: Path) -> tuple[Path, Path | None]:
    model = _fetch(hub, hub.file, hub.sha256, cache)
    if not companion:
        return model, None
    return model, _fetch(hub, str(PurePosixPath(hub.file).with_suffix(companion)), hub.companion_sha256, cache)


def _fetch(hub: Hub, file: str, sha256: str | None, cache: Path) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        path = Path(hf_hub_download(hub.repository, file, revision=hub.revision, cache_dir=cache / "hub"))
    except Exception as error:
        raise HubError(str(error).splitlines()[0]) from error
    if sha256 and file_sha256(path, cache) != sha256:
        raise HubError(f"{file} has the wrong checksum")
    return path
