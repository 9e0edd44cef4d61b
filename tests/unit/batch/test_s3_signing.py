"""botocore's signer stands in for AWS, which is stricter than MinIO about what is signed."""

from datetime import datetime
from unittest.mock import patch

import pytest
from botocore.auth import S3SigV4Auth
from botocore.awsrequest import AWSRequest, AWSResponse
from botocore.credentials import ReadOnlyCredentials
from botocore.httpsession import URLLib3Session
from hypothesis import given
from hypothesis import strategies as st

from docparse.api.storage import StorageSpec
from docparse.batch.storage import open_store
from docparse.batch.storage.s3_signing import Request, Route, signed

routes = st.sampled_from(
    [
        Route("https", "docs.s3.eu-west-3.amazonaws.com", "/", "eu-west-3", "s3"),
        Route("http", "[::1]:9000", "/below/docs", "us-east-1", "s3"),
    ]
)
requests = st.one_of(
    st.builds(Request, st.sampled_from(["GET", "HEAD", "DELETE"]), st.text(min_size=1) | st.just("a//../b/.")),
    st.builds(Request, st.just("GET"), query=st.fixed_dictionaries({"prefix": st.text(), "list-type": st.just("2")})),
    st.builds(Request, st.just("PUT"), st.text(min_size=1), body=st.binary(), content_type=st.just("text/a; b=c")),
)


@given(requests, routes, st.sampled_from([None, "token/+="]))
def test_the_signature_is_the_one_that_botocore_gives(request, route, token):
    credentials = ReadOnlyCredentials("access", "secret/+", token)
    ours = signed(request, route, credentials)
    headers = {"Content-Type": request.content_type} if request.content_type else {}
    theirs = AWSRequest(request.method, ours.url, headers, request.body)
    now = datetime.strptime(ours.headers["x-amz-date"], "%Y%m%dT%H%M%SZ")
    with patch("botocore.auth.get_current_datetime", return_value=now):
        S3SigV4Auth(credentials, route.service, route.region).add_auth(theirs)
    assert {name.lower(): value for name, value in theirs.headers.items()}.items() <= ours.headers.items()


class _EmptyListing:
    def stream(self):
        yield b"<ListBucketResult><IsTruncated>false</IsTruncated></ListBucketResult>"


@pytest.mark.parametrize(
    ("bucket", "spec", "root", "scope"),
    [
        ("docs", {"region": "eu-west-3"}, "https://docs.s3.eu-west-3.amazonaws.com", "eu-west-3/s3"),
        ("my.docs", {"region": "eu-west-3"}, "https://s3.eu-west-3.amazonaws.com/my.docs", "eu-west-3/s3"),
        ("docs", {"region": "cn-north-1"}, "https://docs.s3.cn-north-1.amazonaws.com.cn", "cn-north-1/s3"),
        (
            "docs--usw2-az1--x-s3",
            {"region": "us-west-2"},
            "https://docs--usw2-az1--x-s3.s3express-usw2-az1.us-west-2.amazonaws.com",
            "us-west-2/s3express",
        ),
        ("docs", {"endpoint": "https://Store.test:443/below/"}, "https://store.test/below/docs", "us-east-1/s3"),
        (
            "docs",
            {"endpoint": "https://store.test", "addressing_style": "virtual"},
            "https://docs.store.test",
            "us-east-1/s3",
        ),
    ],
)
def test_an_object_is_sought_where_botocore_finds_its_bucket(bucket, spec, root, scope, monkeypatch):
    def answer_without_sending(_, request):
        sent.append(request)
        return AWSResponse(request.url, 200, {"ETag": "e"}, _EmptyListing())

    sent = []
    monkeypatch.setattr(URLLib3Session, "send", answer_without_sending)
    monkeypatch.setattr("socket.getaddrinfo", lambda *_, **__: pytest.fail("a request was about to be sent"))
    monkeypatch.delenv("AWS_ENDPOINT_URL")
    open_store(f"s3://{bucket}/in/", StorageSpec(**spec)).write("a b.md", b"")
    _, put = sent
    assert put.url == f"{root}/in/a%20b.md"
    assert f"/{scope}/aws4_request" in put.headers["authorization"]
