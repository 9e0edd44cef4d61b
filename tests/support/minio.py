"""A real MinIO server."""

import uuid
from pathlib import Path

import boto3
from botocore.config import Config

from hack import tools
from tests.support.processes import LOOPBACK, Process, Server, answers, free_ports

ACCESS_KEY = "docparse-test"
SECRET_KEY = "docparse-test-secret"
CREDENTIALS = {"AWS_ACCESS_KEY_ID": ACCESS_KEY, "AWS_SECRET_ACCESS_KEY": SECRET_KEY}
SETTINGS = {
    "MINIO_ROOT_USER": ACCESS_KEY,
    "MINIO_ROOT_PASSWORD": SECRET_KEY,
    "MINIO_UPDATE": "off",
    "MINIO_CALLHOME_ENABLE": "off",
    "MINIO_BROWSER": "off",
}


def webhook_settings(name, endpoint, token):
    """Settings for a notification target, whose ARN is `arn:minio:sqs::NAME:webhook`."""
    values = {"ENABLE": "on", "ENDPOINT": endpoint, "AUTH_TOKEN": token}
    return {f"MINIO_NOTIFY_WEBHOOK_{key}_{name}": value for key, value in values.items()}


class Store:
    """What tests do with an S3 endpoint."""

    def __init__(self, endpoint):
        self.endpoint = endpoint
        self.env = {**CREDENTIALS, "AWS_ENDPOINT_URL": endpoint, "AWS_DEFAULT_REGION": "us-east-1"}
        self.client = boto3.client(
            "s3",
            endpoint_url=endpoint,
            region_name="us-east-1",
            aws_access_key_id=ACCESS_KEY,
            aws_secret_access_key=SECRET_KEY,
            config=Config(proxies={}, retries={"mode": "standard", "max_attempts": 8}),
        )

    def new_bucket(self):
        name = f"test-{uuid.uuid4().hex[:12]}"
        self.client.create_bucket(Bucket=name)
        return name

    def put(self, bucket, key, data):
        self.client.put_object(Bucket=bucket, Key=key, Body=data)

    def get(self, bucket, key):
        return self.client.get_object(Bucket=bucket, Key=key)["Body"].read()

    def keys(self, bucket, prefix=""):
        pages = self.client.get_paginator("list_objects_v2").paginate(Bucket=bucket, Prefix=prefix)
        return [item["Key"] for page in pages for item in page.get("Contents", [])]


class Minio(Store, Server):
    def __init__(self, folder: Path, settings=None):
        self._address = f"{LOOPBACK}:{free_ports(1)[0]}"
        self._folder = folder
        self._settings = {**SETTINGS, **(settings or {})}
        super().__init__(f"http://{self._address}")

    def start(self):
        self._folder.mkdir(parents=True, exist_ok=True)
        command = [tools.minio(), "server", "--quiet", "--certs-dir=certs", f"--address={self._address}", "data"]
        self.process = Process(command, self._folder / "minio.log", self._settings)
        self.process.wait_until(lambda: answers(f"{self.endpoint}/minio/health/cluster"))
