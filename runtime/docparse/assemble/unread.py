"""What went unread in the margins. A logo or a publisher's line that repeats is furniture, and so is no loss."""

from collections import Counter

from msgspec.structs import replace

from docparse.model.document import Page, PageWarning, WarningCode
from docparse.model.records import UnreadMargin


def with_unread_margins(pages: list[Page], unread: list[list[UnreadMargin]]) -> list[Page]:
    """`unread` has a list for each page."""
    counts = Counter(digest for margins in unread for digest in {d for margin in margins for d in margin.digests})
    result = []
    for page, margins in zip(pages, unread, strict=True):
        for margin in margins:
            if all(counts[digest] > 1 for digest in margin.digests):
                continue
            if margin.problem:
                page = replace(page, errors=[*page.errors, margin.problem], quality=0.0)
            else:
                page = replace(page, warnings=[*page.warnings, PageWarning(WarningCode.UNEXPLAINED_INK, margin.box)])
        result.append(page)
    return result
