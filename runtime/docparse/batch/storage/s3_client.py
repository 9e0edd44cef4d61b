"""A boto3 client for a store's settings."""

import os
import tempfile
import weakref
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import datetime
from email.utils import parsedate_to_datetime
from functools import cache
from typing import TYPE_CHECKING

import boto3
import botocore.session
from botocore.config import Config
from botocore.exceptions import BotoCoreError
from botocore.utils import parse_timestamp

from docparse.api.steps import STORE_SECRET_KEYS, Side, store_variable
from docparse.api.storage import StorageSpec
from docparse.errors import SetupError

if TYPE_CHECKING:
    from mypy_boto3_s3 import S3Client

_CONNECT_SECONDS = 5
_READ_SECONDS = 60
_CONNECTIONS = 256
_SENT_IN_HEADERS = ("AWS_ACCESS_KEY_ID", "AWS_SESSION_TOKEN")


@dataclass(frozen=True)
class Secrets:
    access_key: str | None
    secret_key: str | None = field(repr=False)
    token: str | None = field(repr=False)
    certificates: str | None


def secrets_of(side: Side) -> Secrets:
    # A Secret made from a file usually ends in a newline, and may start with a byte-order mark.
    values = {key: os.environ.get(store_variable(side, key), "").lstrip("\ufeff").strip() for key in STORE_SECRET_KEYS}
    for key in _SENT_IN_HEADERS:
        # The HTTP library would refuse it too, but quote it in its error.
        if not (values[key].isascii() and values[key].isprintable()):
            raise SetupError(f"{key} in the {side}'s Secret must be one line of ASCII text")
    secrets = Secrets(*(value or None for value in values.values()))
    if bool(secrets.access_key) != bool(secrets.secret_key):
        raise SetupError(f"the {side}'s Secret must hold both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither")
    return secrets


def s3_client(spec: StorageSpec, side: Side) -> "S3Client":
    """Uses the side's own keys where the environment has them, and boto3's usual credentials otherwise."""
    secrets = secrets_of(side)
    settings = tuple(item for item in os.environ.items() if item[0].startswith("AWS_"))
    try:
        return _client(spec, secrets, settings)
    except (BotoCoreError, ValueError) as error:
        raise SetupError(f"the {side}'s storage settings cannot be used: {error}") from error


@cache
def _client(spec: StorageSpec, secrets: Secrets, _environment: tuple[tuple[str, str], ...]) -> "S3Client":
    """Cached, since a client takes a tenth of a second to make and the input and output mostly share one."""
    session = botocore.session.get_session()
    session.get_component("response_parser_factory").set_parser_defaults(timestamp_parser=_parse_time)
    config = Config(
        connect_timeout=_CONNECT_SECONDS,
        read_timeout=_READ_SECONDS,
        max_pool_connections=_CONNECTIONS,
        retries={"total_max_attempts": 1},  # S3Store retries, which covers a body cut short too
        parameter_validation=False,
        s3={"addressing_style": spec.addressing_style},
        # The default checksums break many stores other than AWS.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
    bundle = None
    if secrets.certificates:
        with tempfile.NamedTemporaryFile("w", suffix=".pem", delete=False) as file:
            file.write(secrets.certificates + "\n")
        bundle = file.name
    client = boto3.Session(botocore_session=session).client(
        "s3",
        endpoint_url=spec.endpoint,
        region_name=spec.region,
        aws_access_key_id=secrets.access_key,
        aws_secret_access_key=secrets.secret_key,
        aws_session_token=secrets.token,
        verify=bundle,
        config=config,
    )
    if bundle:
        weakref.finalize(client, os.unlink, bundle)
    return client


def _parse_time(text: str) -> datetime:
    """botocore's general parser takes most of the time of a listing."""
    with suppress(ValueError, TypeError):
        return datetime.fromisoformat(text) if text[4:5] == "-" else parsedate_to_datetime(text)
    return parse_timestamp(text)
