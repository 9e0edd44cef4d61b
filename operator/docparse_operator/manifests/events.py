"""Events, which `kubectl describe` shows."""

from dataclasses import dataclass
from datetime import datetime

from docparse_operator.kinds import Kind, Manifest
from docparse_operator.manifests.metadata import reference_to, stamp
from docparse_operator.observed import View


@dataclass(frozen=True)
class Notice:
    reason: str
    message: str
    warning: bool = False


def event(about: View, notice: Notice, now: datetime) -> Manifest:
    return Kind.EVENT.header | {
        "metadata": {"generateName": f"{about.name}-", "namespace": about.namespace},
        "involvedObject": reference_to(about) | {"namespace": about.namespace},
        "type": "Warning" if notice.warning else "Normal",
        "reason": notice.reason,
        "message": notice.message,
        "source": {"component": "docparse-operator"},
        "firstTimestamp": stamp(now),
        "lastTimestamp": stamp(now),
        "count": 1,
    }
