"""Uploads are parsed with no other action, from MinIO's own notifications."""

import json

from tests.e2e import documents
from tests.e2e.cluster import is_ready
from tests.e2e.site import WEBHOOK_TOKEN
from tests.e2e.triggers import watching


def announce(trigger, key, token):
    s3 = {"bucket": {"name": trigger.bucket.name}, "object": {"key": f"in/{key}"}}
    return trigger.request("POST", json.dumps({"Records": [{"eventName": "ObjectCreated:Put", "s3": s3}]}), token)


def test_an_upload_is_parsed_and_so_is_its_next_version(site):
    key = "年度 报告+1.pdf"
    with watching(site, "inbox") as trigger:
        trigger.bucket.upload({key: documents.note("First Draft")})
        trigger.wait_until_done(1)
        assert documents.sentence_of("First Draft") in trigger.bucket.markdown(key)

        trigger.bucket.upload({key: documents.note("Final Report")})
        trigger.wait_until_done(2)
        assert documents.sentence_of("Final Report") in trigger.bucket.markdown(key)
        assert trigger.status["lastEventTime"]


def test_an_event_without_the_token_is_refused_and_starts_nothing(site):
    with watching(site, "guarded", suffixes={}) as trigger:
        trigger.bucket.upload({key: documents.note(key) for key in ("none.pdf", "wrong.pdf", "right.pdf")})
        assert announce(trigger, "none.pdf", "") == 401
        assert announce(trigger, "wrong.pdf", "not-" + WEBHOOK_TOKEN) == 401
        # Had the others been taken, they would be parsed no later than this one.
        assert announce(trigger, "right.pdf", WEBHOOK_TOKEN) == 200
        (status,) = trigger.wait_until_done(1)
        assert status["listed"] == 1
        assert trigger.bucket.committed() == {"right.pdf"}


def test_a_burst_is_parsed_whole_in_few_jobs_despite_lost_and_repeated_events_and_a_killed_receiver(site):
    # MinIO announces no .PDF key, and each key that ends in 7.pdf twice.
    uploads = [(f"{n}.pdf" if n % 10 else f"{n}.PDF", documents.note(f"Upload {n}")) for n in range(1000)]
    with watching(site, "burst", {"burst": ".pdf", "again": "7.pdf"}, sweepSeconds=30, historyLimit=1000) as trigger:
        (receiver,) = trigger.receivers()
        trigger.bucket.upload(dict(uploads[:400]))
        site.cluster.sigkill(receiver)
        trigger.bucket.upload(dict(uploads[400:700]))
        trigger.wait_until(lambda: any(is_ready(pod) and restarts(pod) for pod in trigger.receivers()))
        trigger.bucket.upload(dict(uploads[700:]))

        trigger.wait_until(lambda: len(trigger.bucket.committed()) == 1000, interval=5)
        statuses = trigger.wait_until_done(1000)
    assert len(statuses) <= 20
    assert {status["phase"] for status in statuses} == {"Complete"}
    assert trigger.bucket.committed() == dict(uploads).keys()
    for n, (key, _) in enumerate(uploads):
        assert documents.sentence_of(f"Upload {n}") in trigger.bucket.markdown(key)


def restarts(pod):
    return pod["status"]["containerStatuses"][0]["restartCount"]
