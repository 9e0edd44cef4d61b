"""An S3 prefix as a store. Throttling, resets and outages are waited out."""

import logging
import random
import shutil
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any, TypeVar

from botocore import exceptions as boto
from botocore.parsers import ResponseParserError
from urllib3.exceptions import HTTPError

from docparse.api.steps import Side
from docparse.api.storage import StorageSpec
from docparse.batch.storage.base import PATIENCE_SECONDS, STATE_FOLDER, Entry, check_size, missing_source
from docparse.batch.storage.s3_client import s3_client
from docparse.batch.threads import concurrent_map
from docparse.errors import DocparseError, DocumentError, Reason, SetupError, UnavailableError

if TYPE_CHECKING:
    from mypy_boto3_s3.type_defs import GetObjectOutputTypeDef, HeadObjectOutputTypeDef, ListObjectsV2OutputTypeDef

log = logging.getLogger(__name__)
_T = TypeVar("_T")
_Response = TypeVar("_Response", bound=Mapping[str, Any])

_MAX_KEY_BYTES = 1024
_FIRST_DELAY, _LONGEST_DELAY = 0.1, 5.0
_WARNING_INTERVAL = 30.0
_DENIALS_THAT_MEAN_ALL = 50
_LAST_CHARACTER = "\U0010ffff"
_STREAMED_BYTES = 4 << 20
_CONTENT_TYPES = {
    "md": "text/markdown; charset=utf-8",
    "json": "application/json",
    "jsonl": "application/x-ndjson",
    "png": "image/png",
    "jpg": "image/jpeg",
}

_PASSING_STATUSES = {408, 429, 499, *range(500, 600)} - {501, 507}
_PASSING_CODES = {"RequestTimeout", "SlowDown", "Throttling", "OperationAborted", "IncompleteBody", "BadDigest"}
_PASSING_ERRORS = (
    boto.ConnectionError,
    boto.HTTPClientError,
    boto.IncompleteReadError,
    boto.CredentialRetrievalError,
    HTTPError,
)
_FULL_CODES = {"XMinioStorageFull", "XMinioAdminBucketQuotaExceeded", "QuotaExceeded"}
_ABSENT_CODES = {"NoSuchKey", "NotFound", "404"}
_DENIED_CODES = {"AccessDenied", "403"}
_BAD_NAME_CODES = {
    "KeyTooLongError",
    "InvalidURI",
    "XMinioInvalidObjectName",
    "XMinioInvalidResourceName",
    "XMinioObjectExistsAsDirectory",
    "XMinioParentIsObject",
}
_UNREADABLE_CODES = {"InvalidObjectState", "InvalidRequest", "KMS.DisabledException", "KMS.NotFoundException"}


class _RefusedError(SetupError):
    def __init__(self, message: str, code: str) -> None:
        super().__init__(message)
        self.code = code


class S3Store:
    concurrency = 8

    def __init__(self, uri: str, spec: StorageSpec, side: Side, first_patience: float) -> None:
        self.uri = uri if uri.endswith("/") else uri + "/"
        self._bucket, _, self._prefix = self.uri.removeprefix("s3://").partition("/")
        if not self._bucket:
            raise SetupError(f"{uri} names no bucket")
        self._client = s3_client(spec, side)
        self._endpoint = self._client.meta.endpoint_url.rstrip("/")
        self.address = f"{'aws' if self._endpoint.endswith('.amazonaws.com') else self._endpoint} {self.uri}"
        self.max_key_bytes = _MAX_KEY_BYTES - len(self._prefix.encode())
        self._first_patience = first_patience
        self._has_answered = False
        self._warned = -_WARNING_INTERVAL
        self._denials = 0
        self._has_downloaded = False

    def list(self, prefix: str = "", *, skip: str | None = None) -> Iterator[Entry]:
        def next_page() -> "ListObjectsV2OutputTypeDef":
            page = self._client.list_objects_v2(Bucket=self._bucket, Prefix=self._prefix + prefix, **position)
            return _having("IsTruncated", page)

        position: dict[str, Any] = {}
        while True:
            page = self._call("list", prefix, next_page)
            key = ""
            for item in page.get("Contents", ()):
                key = item["Key"].removeprefix(self._prefix)
                is_folder = item["Key"].endswith("/") and not item["Size"]
                if not is_folder and not (skip and key.startswith(skip)):
                    yield Entry(key, item["Size"], item["ETag"].strip('"'), item["LastModified"].timestamp())
            if not page["IsTruncated"]:
                return
            if skip and key.startswith(skip) and "StartAfter" not in position:
                position = {"StartAfter": self._prefix + skip + _LAST_CHARACTER}
            else:
                position = {"ContinuationToken": page["NextContinuationToken"]}

    def stat(self, key: str) -> Entry | None:
        try:
            return _entry(
                key, self._call("read", key, lambda: _having("ETag", self._client.head_object(**self._name(key))))
            )
        except _RefusedError as error:
            # An answer to HEAD has no body, so its code is only the status. A download then tells the cause.
            if error.code in _ABSENT_CODES or error.code == "400":
                return None
            if error.code in _DENIED_CODES:
                return Entry(key, 0, "", 0.0)
            raise

    def read(self, key: str) -> bytes | None:
        try:
            return self._call("read", key, lambda: self._get(key)["Body"].read())
        except _RefusedError as error:
            if error.code in _ABSENT_CODES:
                return None
            raise

    def download(self, key: str, target: Path, max_bytes: int | None = None) -> Entry:
        def fetch() -> Entry:
            response = self._get(key)
            with closing(response["Body"]) as body, target.open("wb") as file:
                check_size(response["ContentLength"], max_bytes)
                shutil.copyfileobj(body, file)
            return _entry(key, response)

        try:
            entry = self._call("read", key, fetch)
        except _RefusedError as error:
            raise self._blame(key, error) from None
        self._has_downloaded = True
        return entry

    def write(self, key: str, data: bytes | Path) -> str:
        def send(body: bytes | IO[bytes]) -> str:
            response = self._client.put_object(Body=body, ContentType=content_type, **self._name(key))
            return _having("ETag", response)["ETag"]

        def put() -> str:
            if isinstance(data, bytes):
                return send(data)
            with data.open("rb") as file:
                # A file object costs a round trip more, for "Expect: 100-continue".
                return send(file.read() if data.stat().st_size < _STREAMED_BYTES else file)

        content_type = _CONTENT_TYPES.get(key.rpartition(".")[2], "application/octet-stream")
        try:
            return self._call("write", key, put).strip('"')
        except _RefusedError as error:
            if error.code in _BAD_NAME_CODES and not key.startswith(STATE_FOLDER):
                raise DocumentError(Reason.OUTPUT_CONFLICT, f"the result has no place: {error}") from None
            raise

    def delete(self, keys: Sequence[str]) -> None:
        # DeleteObjects needs a checksum that stores disagree about.
        def delete_one(key: str) -> None:
            self._call("delete", key, lambda: self._client.delete_object(**self._name(key)))

        for _ in concurrent_map(delete_one, keys, min(self.concurrency, len(keys))):
            pass

    def _get(self, key: str) -> "GetObjectOutputTypeDef":
        return _having("ETag", self._client.get_object(**self._name(key)))

    def _name(self, key: str) -> dict[str, Any]:
        return {"Bucket": self._bucket, "Key": self._prefix + key}

    def _blame(self, key: str, error: _RefusedError) -> DocparseError:
        """A refused download is the document's fault, unless every download is refused."""
        if error.code in _ABSENT_CODES:
            return missing_source(self.uri + key)
        if error.code in _DENIED_CODES:
            self._denials += 1
            if self._denials >= _DENIALS_THAT_MEAN_ALL and not self._has_downloaded:
                return error
        elif error.code not in _UNREADABLE_CODES | _BAD_NAME_CODES:
            return error
        return DocumentError(Reason.SOURCE_UNREADABLE, f"the store refused: {error}")

    def _call(self, verb: str, key: str, request: Callable[[], _T]) -> _T:
        failing_since, delay = None, _FIRST_DELAY
        while True:
            try:
                result = request()
            except boto.ClientError as error:
                cause = self._passing_answer(error, f"cannot {verb} {self.uri}{key}")
            except (boto.BotoCoreError, ResponseParserError, HTTPError) as error:
                cause = self._passing_error(error, f"cannot {verb} {self.uri}{key}")
            else:
                self._has_answered = True
                return result
            now = time.monotonic()
            failing_since = failing_since or now
            patience = PATIENCE_SECONDS if self._has_answered else self._first_patience
            if now - failing_since >= patience:
                raise UnavailableError(f"the store at {self._endpoint} failed for {patience:.0f} s: {cause}")
            if now - failing_since > 1 and now - self._warned > _WARNING_INTERVAL:
                self._warned = now
                log.warning("waiting for the store at %s: %s", self._endpoint, cause)
            time.sleep(delay * random.uniform(0.5, 1))
            delay = min(2 * delay, _LONGEST_DELAY)

    def _passing_answer(self, error: boto.ClientError, failure: str) -> str:
        """Describe an error answer that time may mend, and raise any other."""
        code, text = (str(error.response.get("Error", {}).get(name, "")) for name in ("Code", "Message"))
        status = error.response.get("ResponseMetadata", {}).get("HTTPStatusCode", 0)
        # A store names its errors. A bare 404 is a proxy's, while the store behind it is away.
        is_from_proxy = code == "404" and error.operation_name != "HeadObject" and self._has_answered
        if (code in _PASSING_CODES or status in _PASSING_STATUSES or is_from_proxy) and code not in _FULL_CODES:
            return f"{text} ({code})"
        if code == "NoSuchBucket":
            text = f"the bucket {self._bucket} does not exist at {self._endpoint}"
        elif status in (401, 403):
            text = f"{text.rstrip('.')}; check the credentials and what they allow"
        raise _RefusedError(f"{failure}: {text} ({code})", code) from None

    def _passing_error(self, error: Exception, failure: str) -> str:
        """The same, for a request that got no proper answer."""
        if isinstance(error, boto.NoCredentialsError):
            fix = "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or in a cluster name a Secret in storage.secretRef"
            raise SetupError(f"{failure}: there are no credentials; {fix}") from None
        if isinstance(error, boto.SSLError) and "CERTIFICATE_VERIFY_FAILED" in str(error):
            fix = "give its CA in AWS_CA_BUNDLE, or in a cluster as the Secret's ca.crt"
            raise SetupError(f"{failure}: the certificate of {self._endpoint} is not trusted; {fix}") from None
        if isinstance(error, ResponseParserError):
            return "its answer is not one that an S3 store gives"
        if not isinstance(error, _PASSING_ERRORS):
            raise SetupError(f"{failure}: {error}") from None
        return str(error)


def _having(field: str, response: _Response) -> _Response:
    """botocore takes an empty 200 for success, which would pass for an empty listing or an empty object."""
    if field not in response:
        raise ResponseParserError(field)
    return response


def _entry(key: str, response: "GetObjectOutputTypeDef | HeadObjectOutputTypeDef") -> Entry:
    return Entry(key, response["ContentLength"], response["ETag"].strip('"'), response["LastModified"].timestamp())
