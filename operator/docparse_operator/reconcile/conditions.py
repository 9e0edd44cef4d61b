"""Status conditions and their times."""

from datetime import datetime

from docparse.api.resource import Condition, Conditions
from docparse_operator.manifests.metadata import stamp

_MAX_MESSAGE = 1000


def seconds_since(timestamp: str, now: datetime) -> float:
    return (now - datetime.fromisoformat(timestamp)).total_seconds()


def holding(conditions: Conditions, kind: str) -> Condition | None:
    return next((each for each in conditions if each.type == kind and each.status == "True"), None)


def one_line(text: str) -> str:
    """Text from a pod or the API server, made safe for a terminal. A long one keeps both ends."""
    line = "".join(c for c in " ".join(text.split()) if c.isprintable())
    return line if len(line) <= _MAX_MESSAGE else f"{line[: _MAX_MESSAGE // 2]} … {line[-_MAX_MESSAGE // 2 :]}"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


class ConditionSet:
    """Edits conditions, moving a transition time only when the truth changes."""

    def __init__(self, conditions: Conditions, generation: int, now: datetime) -> None:
        self._by_type = {each.type: each for each in conditions}
        self._generation = generation
        self._now = stamp(now)

    def set(self, kind: str, true: bool, reason: str, message: str = "") -> None:
        before = self._by_type.get(kind)
        self._by_type[kind] = Condition(
            type=kind,
            status="True" if true else "False",
            reason=reason,
            message=one_line(message),
            last_transition_time=before.last_transition_time if before and before.status == str(true) else self._now,
            observed_generation=self._generation,
        )

    def values(self) -> Conditions:
        return tuple(self._by_type.values())
