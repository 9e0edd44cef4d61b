"""What keeps a job from running shows in its status, in plain words."""

import pytest

from tests.e2e import documents
from tests.e2e.site import STORAGE

CASES = {
    "no-secret": ({"storage": STORAGE | {"secretRef": {"name": "absent-keys"}}}, "absent-keys"),
    "no-bucket": ({"input": {"uri": "s3://absent-bucket/"}}, "absent-bucket"),
    "no-image": ({"accelerator": {"profile": "absent-image"}}, "localhost/absent:1"),
    "no-device": ({"accelerator": {"profile": "nvidia"}}, "nvidia.com/gpu"),
    "no-profile": ({"accelerator": {"profile": "absent-profile"}}, "absent-profile"),
}


@pytest.mark.parametrize("case", CASES)
def test_the_status_names_what_is_missing(site, case):
    settings, missing = CASES[case]
    job = site.start(case, site.bucket_with({"note.pdf": documents.note(case)}), **settings)
    try:
        job.wait_until(lambda: missing in job.status.get("message", "") or job.ended)
        assert missing in job.status["message"]
        assert job.status["phase"] != "Complete"
    finally:
        job.kubectl("delete")
