"""Bucket events, as each sender words them."""

import json
from urllib.parse import quote_plus


def record(bucket, key, sender="aws:s3", name="ObjectCreated:Put"):
    key = key if sender == "ceph:s3" else quote_plus(key, safe="/" if sender == "aws:s3" else "")
    return {"eventSource": sender, "eventName": name, "s3": {"bucket": {"name": bucket}, "object": {"key": key}}}


def direct(bucket, *keys, **how):
    return json.dumps({"Records": [record(bucket, key, **how) for key in keys]})


def through_sns(message):
    return json.dumps({"Type": "Notification", "TopicArn": "arn:aws:sns:us-east-1:1:t", "Message": message})


def through_eventbridge(bucket, key, kind="Object Created"):
    detail = {"bucket": {"name": bucket}, "object": {"key": key}}
    return json.dumps({"source": "aws.s3", "detail-type": kind, "detail": detail})
