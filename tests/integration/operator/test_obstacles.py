"""What keeps a job from running is in its status, in plain words."""

from datetime import UTC, datetime

from docparse_operator.kinds import Kind
from docparse_operator.manifests.events import Notice, event
from docparse_operator.observed import view_of
from tests.support.processes import wait_for


def test_an_unknown_profile(space):
    space.submit(accelerator={"profile": "tpu"})
    status = space.status(phase="Pending", says="There is no profile named tpu.")
    assert "ascend-910" in status["message"]
    assert not space.all(Kind.JOB)


def test_a_pod_that_fits_no_node(space):
    space.submit(pod={"resources": {"requests": {"cpu": 5000}}})
    status = space.status(phase="Pending", says="No node can take the plan pod")
    assert "Insufficient cpu" in status["message"]
    wait_for(lambda: "Unschedulable" in dict(space.events(Kind.DOCPARSE_JOB)), "a warning")


def test_an_image_that_cannot_be_pulled_until_it_can(space, kubelet):
    space.submit()
    pod = space.pod("plan")
    kubelet.hold(pod, "ErrImagePull", "not found")
    space.status(
        phase="Pending", says="The image registry.test/team/docparse-runtime:0.1.0 cannot be pulled: not found"
    )
    kubelet.start(pod)
    space.status(phase="Planning")


def test_causes_that_only_events_tell(space, api):
    space.submit("mounting")
    pod = view_of(Kind.POD, space.pod("plan"))
    for year, reason, message in ((2030, "FailedMount", "no such volume"), (2031, "Unhealthy", "Startup probe failed")):
        warning = event(pod, Notice(reason, message, warning=True), datetime(year, 1, 1, tzinfo=UTC))
        api.request("post", Kind.EVENT.path(space.name), warning)
    space.submit(accelerator={"profile": "no-account"})
    space.status("mounting", phase="Pending", message="The plan pod cannot start: no such volume")
    space.status(phase="Pending", says='serviceaccount "absent" not found')


def test_a_quota_that_refuses_the_job(space, control_plane):
    control_plane.kubectl("create", "quota", "none", "-n", space.name, "--hard=count/jobs.batch=0")
    wait_for(lambda: control_plane.get("quota", "none", "-n", space.name).get("status"), "the quota to apply")
    space.submit()
    space.status(phase="Pending", says="exceeded quota")
    control_plane.kubectl("delete", "quota", "none", "-n", space.name)
    space.status(phase="Planning")
