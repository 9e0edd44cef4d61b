"""Signature Version 4, for the few forms of request that docparse makes. botocore's takes six times the CPU."""

import hashlib
import hmac
import time
from collections.abc import Mapping
from functools import lru_cache
from io import BufferedReader
from urllib.parse import quote, urlencode

from botocore.awsrequest import AWSPreparedRequest
from botocore.credentials import ReadOnlyCredentials
from msgspec import Struct

from docparse.version import __version__

ALGORITHM = "AWS4-HMAC-SHA256"


class Route(Struct, frozen=True):
    """Where a bucket is, and what requests to it are signed for. `path` is / if `host` names the bucket."""

    scheme: str
    host: str
    path: str
    region: str
    service: str


class Request(Struct):
    """For an object, or with no `key` for the bucket. `stream` leaves the answer's body unread."""

    method: str
    key: str | None = None
    query: Mapping[str, str] = {}
    body: bytes | BufferedReader | None = None
    content_type: str | None = None
    stream: bool = False


def signed(request: Request, route: Route, credentials: ReadOnlyCredentials) -> AWSPreparedRequest:
    path = route.path if request.key is None else f"{route.path.removesuffix('/')}/{quote(request.key)}"
    query = urlencode(sorted(request.query.items()), quote_via=quote) if request.query else ""
    now, (body_sha256, body_headers) = time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()), _describe(request.body)
    in_order = {
        "content-type": request.content_type,
        "host": route.host,
        "x-amz-content-sha256": body_sha256,
        "x-amz-date": now,
        "x-amz-security-token": credentials.token,
    }
    headers = {name: value.strip() for name, value in in_order.items() if value}
    names, lines = ";".join(headers), "".join(f"{name}:{value}\n" for name, value in headers.items())
    canonical = "\n".join((request.method, path, query, lines, names, body_sha256))
    scope = f"{now[:8]}/{route.region}/{route.service}/aws4_request"
    text = "\n".join((ALGORITHM, now, scope, hashlib.sha256(canonical.encode()).hexdigest()))
    signature = hmac.new(_signing_key(credentials.secret_key, scope), text.encode(), "sha256").hexdigest()
    proof = f"Credential={credentials.access_key}/{scope}, SignedHeaders={names}, Signature={signature}"
    headers |= {"authorization": f"{ALGORITHM} {proof}", "user-agent": f"docparse/{__version__}"}
    url = f"{route.scheme}://{route.host}{path}{query and '?'}{query}"
    return AWSPreparedRequest(request.method, url, headers | body_headers, request.body, request.stream)  # type: ignore[arg-type]


def _describe(body: bytes | BufferedReader | None) -> tuple[str, dict[str, bytes]]:
    """Its hash, and the headers that a file needs."""
    if not isinstance(body, BufferedReader):
        return hashlib.sha256(body or b"").hexdigest(), {}
    sha256, size = hashlib.file_digest(body, "sha256").hexdigest(), body.tell()
    body.seek(0)
    # Asking first costs a round trip, but a store that refuses a long body hangs up before its reason can be read.
    return sha256, {"content-length": b"%d" % size, "Expect": b"100-continue"}


@lru_cache(maxsize=8)
def _signing_key(secret: str, scope: str) -> bytes:
    key = f"AWS4{secret}".encode()
    for part in scope.split("/"):
        key = hmac.digest(key, part.encode(), "sha256")
    return key
