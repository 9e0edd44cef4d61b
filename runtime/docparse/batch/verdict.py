"""What the ledger says of a written document."""

import heapq
from collections import Counter
from collections.abc import Iterable
from itertools import groupby

from msgspec import Struct

from docparse.batch.ledger import WeakPage
from docparse.document import DocumentHead, Problem, Status
from docparse.errors import Reason

_PASSING_REASONS = frozenset(
    {Reason.TIMEOUT, Reason.CRASHED, Reason.OUT_OF_MEMORY, Reason.MODEL_UNAVAILABLE, Reason.INTERNAL}
)
_WEAK_BELOW = 0.95
_WEAK_PAGES_KEPT = 3
_RANGES_NAMED = 12


class Verdict(Struct, omit_defaults=True):
    """`problem` is set for a partial document, and `retry` if another try may give more of it."""

    routes: dict[str, int]
    weakest: list[WeakPage] = []
    problem: Problem | None = None
    retry: bool = False


def may_pass(problems: Iterable[Problem]) -> bool:
    return any(problem.reason in _PASSING_REASONS for problem in problems)


def judge(head: DocumentHead) -> Verdict:
    weak = (WeakPage(page.number, round(page.quality, 3)) for page in head.pages if page.quality < _WEAK_BELOW)
    return Verdict(
        routes=dict(Counter(page.route.value for page in head.pages)),
        weakest=heapq.nsmallest(_WEAK_PAGES_KEPT, weak, key=lambda page: page.quality),
        problem=_main_problem(head) if head.status is Status.PARTIAL else None,
        retry=may_pass(head.errors) or any(may_pass(page.errors) for page in head.pages),
    )


def _main_problem(head: DocumentHead) -> Problem:
    if head.errors:
        return head.errors[0]
    faulty = [page for page in head.pages if page.errors]
    if not faulty:
        return Problem(Reason.TRUNCATED, f"only {len(head.pages)} of {head.source.page_count} pages were parsed")
    first = faulty[0].errors[0]
    numbers = [page.number for page in faulty if page.errors[0].reason is first.reason]
    others = f" ({len(faulty) - len(numbers)} more with other faults)" if len(faulty) > len(numbers) else ""
    return Problem(first.reason, f"page{'s' * (len(numbers) > 1)} {_ranges(numbers)}{others}: {first.message}")


def _ranges(numbers: list[int]) -> str:
    runs = [[number for _, number in run] for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])]
    names = [f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs]
    return ", ".join(names[:_RANGES_NAMED]) + (", …" if len(names) > _RANGES_NAMED else "")
