"""Surveying a document's pages, then streaming its blocks."""

from collections import Counter
from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from docparse.api.options import ParseOptions
from docparse.assemble.flow import flow
from docparse.assemble.furniture import Furniture
from docparse.assemble.headings import Headings
from docparse.assemble.language import LanguageSample
from docparse.assemble.outline import Outline
from docparse.assemble.stated import stated_blocks
from docparse.assemble.unread import with_unread_margins
from docparse.errors import DocumentError, Reason
from docparse.model.document import SCHEMA_VERSION, Block, BlockType, DocumentHead, Page, Problem, Status
from docparse.model.records import DocumentInfo, Draft, PageRecord

_MOST_RANGES_NAMED = 20


def assemble(
    info: DocumentInfo, records: Iterable[PageRecord], options: ParseOptions
) -> tuple[DocumentHead, Iterator[Block]]:
    """Reads `records` three times and changes none. Raises DocumentError if faults left nothing to read."""
    pages, unread, furniture, language = [], [], Furniture(), LanguageSample()
    sizes: Counter[float] = Counter()
    has_content = False
    for record in records:
        pages.append(record.page)
        unread.append(record.unread)
        furniture.observe(record)
        has_content |= any(draft.block.text or draft.block.table for draft in record.drafts)
        for block in record.stated_blocks():
            has_content |= bool(block.text or block.table)
            language.add(block.text)
        for draft in record.drafts:
            if draft.block.type in (BlockType.PARAGRAPH, BlockType.LIST_ITEM, BlockType.HEADING):
                language.add(draft.block.text)
                sizes[round(draft.size, 1)] += len(draft.block.text)

    pages = with_unread_margins(pages, unread)
    errors = _page_errors(pages) + info.errors
    if errors and not has_content:
        raise DocumentError(errors[0].reason, errors[0].message)
    if info.truncated:
        message = f"the page cap stopped parsing after {len(pages)} of {info.source.page_count} pages"
        errors.append(Problem(Reason.TRUNCATED, message))
    status = Status.PARTIAL if errors else Status.PARSED
    metadata = replace(info.metadata, language=language.detect())
    head = DocumentHead(SCHEMA_VERSION, status, info.source, metadata, info.truncated, errors, pages)
    if info.is_stated:
        return head, stated_blocks(records)
    if options.raw:
        drafts = (draft for record in records for draft in record.drafts)
        return head, (replace(draft.block, id=number) for number, draft in enumerate(drafts))

    body_size, outline = max(sizes, key=sizes.__getitem__, default=0.0), Outline(info.outline)

    def retyped_pages() -> Iterator[list[Draft]]:
        for record in records:
            drafts = [replace(draft, block=replace(draft.block)) for draft in record.drafts]
            furniture.retype(drafts, record.frame_height, body_size)
            yield outline.mark_headings(drafts, record.page.number)

    return head, flow(map(Headings(retyped_pages()).assign, retyped_pages()))


def _page_errors(pages: list[Page]) -> list[Problem]:
    """One problem for each reason, naming its pages."""
    numbers: dict[Reason, list[int]] = {}
    messages: dict[Reason, str] = {}
    for page in pages:
        for error in page.errors:
            numbers.setdefault(error.reason, []).append(page.number)
            messages.setdefault(error.reason, error.message)
    return [Problem(reason, f"{_name_pages(numbers[reason])}: {messages[reason]}") for reason in numbers]


def _name_pages(numbers: list[int]) -> str:
    ranges: list[list[int]] = []
    for number in numbers:
        if ranges and number <= ranges[-1][1] + 1:
            ranges[-1][1] = number
        else:
            ranges.append([number, number])
    names = [f"{first}-{last}" if last > first else str(first) for first, last in ranges[:_MOST_RANGES_NAMED]]
    more = " and others" if len(ranges) > _MOST_RANGES_NAMED else ""
    return f"page{'s' if numbers[-1] > numbers[0] else ''} {', '.join(names)}{more}"
