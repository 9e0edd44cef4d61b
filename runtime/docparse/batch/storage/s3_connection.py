"""Requests to an S3 store.

botocore finds the credentials, locates each bucket, and sends. Its client makes only the first request to a bucket,
since the client's hooks and rules take over half of a request's CPU.
"""

import re
from threading import Lock
from typing import Any, cast
from urllib.parse import urlsplit

from botocore.awsrequest import AWSPreparedRequest, AWSResponse
from botocore.client import BaseClient
from botocore.credentials import Credentials
from botocore.exceptions import ClientError, NoCredentialsError
from botocore.httpsession import URLLib3Session
from botocore.parsers import RestXMLParser

from docparse.batch.storage.s3_signing import ALGORITHM, Request, Route, signed
from docparse.errors import SetupError

_SCOPE = re.compile(rf"{ALGORITHM} .*/(?P<region>[^/]*)/(?P<service>[^/]+)/aws4_request,")
_REFUSALS = (400, 401, 403)
_USUAL_PORTS = {"http": ":80", "https": ":443"}


class Connection:
    """Safe to use from many threads. It makes one attempt, and raises botocore's errors."""

    def __init__(self, client: BaseClient, credentials: Credentials | None, http: URLLib3Session) -> None:
        self.endpoint = client.meta.endpoint_url.rstrip("/")
        self._client = client
        self._credentials = credentials
        self._http = http
        self._routes: dict[str, Route] = {}
        self._locating = Lock()

    def locate(self, bucket: str, prefix: str) -> None:
        """Learn where the client sends a listing of `prefix`, after any redirect to the bucket's own region."""
        sent: list[AWSPreparedRequest] = []

        def note(request: AWSPreparedRequest, **_: object) -> None:
            sent.append(request)

        with self._locating:
            if bucket in self._routes:
                return
            self._client.meta.events.register("before-send.s3", note)
            try:
                cast(Any, self._client).list_objects_v2(Bucket=bucket, Prefix=prefix, MaxKeys=1)
            except ClientError as error:
                # Reading may be allowed where listing is not, and the request that follows gets its own answer.
                if not sent or error.response["ResponseMetadata"]["HTTPStatusCode"] not in _REFUSALS:
                    raise
            finally:
                self._client.meta.events.unregister("before-send.s3", note)
            self._routes[bucket] = _route_of(sent[-1])

    def send(self, bucket: str, request: Request) -> AWSResponse:
        """The bucket must have been located."""
        if self._credentials is None:
            raise NoCredentialsError
        response = self._http.send(signed(request, self._routes[bucket], self._credentials.get_frozen_credentials()))
        if response.status_code >= 300:
            answer = {"status_code": response.status_code, "headers": response.headers, "body": response.content}
            raise ClientError(RestXMLParser().parse(answer, cast(Any, None)), request.method)
        return response


def _route_of(request: AWSPreparedRequest) -> Route:
    if not (scope := _SCOPE.match(cast(bytes, request.headers.get("Authorization", b"")).decode())):
        raise SetupError("docparse signs requests with version 4 only; remove signature_version from the AWS settings")
    url = urlsplit(request.url)
    host = url.netloc.rpartition("@")[2].lower().removesuffix(_USUAL_PORTS[url.scheme])
    return Route(url.scheme, host, url.path or "/", scope["region"], scope["service"])
