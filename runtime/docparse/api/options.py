"""Parse options, defined once for the manifest, the flags and the Python API."""

from typing import Literal

from pydantic import Field, field_validator

from docparse.api.base import ApiModel

Format = Literal["chunks", "content-list"]

_RANGE = r" *[1-9][0-9]{0,8} *(- *([1-9][0-9]{0,8} *)?)?"


class ParseOptions(ApiModel):
    """What to read from each document and what to write. All of it is part of a result's identity."""

    ocr: Literal["auto", "always", "never"] = "auto"
    """When to read pixels: where the text layer is missing or wrong, on every page, or never."""
    ocr_figures: bool = False
    """Also read the text inside pictures."""
    formulas: bool = True
    """Turn formulas into LaTeX."""
    pages: str | None = Field(default=None, pattern=rf"^{_RANGE}(,{_RANGE})*$", max_length=1000)
    """Pages to parse, counted from 1, such as 1-3,7,10-."""
    max_pages: int | None = Field(default=None, ge=1)
    """Parse at most this many pages of a document; the result says that it is truncated."""
    raw: bool = False
    """Write text in content order, with no layout analysis."""
    images: bool = True
    """Write figures to images/."""
    dpi: int = Field(default=144, ge=36, le=600)
    """Resolution of the figures written."""
    furniture: bool = False
    """Keep running headers, footers and page numbers in the Markdown and the chunks."""
    formats: tuple[Format, ...] = Field(default=(), max_length=8)
    """Outputs to write besides document.md and document.json."""
    chunk_size: int = Field(default=2000, ge=100)
    """The most characters in a chunk."""

    @field_validator("pages")
    @classmethod
    def _ranges_ascend(cls, pages: str | None) -> str | None:
        for first, last in _ranges(pages or "1-"):
            if last is not None and last < first:
                raise ValueError(f"the range {first}-{last} ends before it starts")
        return pages

    @field_validator("formats")
    @classmethod
    def _formats_in_one_order(cls, formats: tuple[Format, ...]) -> tuple[Format, ...]:
        return tuple(sorted(set(formats)))

    def requested_pages(self, page_count: int) -> list[int]:
        """The page numbers that `pages` names in a document of this length, before `max_pages`."""
        spans = (range(first, min(last or page_count, page_count) + 1) for first, last in _ranges(self.pages or "1-"))
        return sorted(set().union(*spans))


def _ranges(pages: str) -> list[tuple[int, int | None]]:
    parts = (part.replace(" ", "").partition("-") for part in pages.split(","))
    return [(int(first), int(last) if last else None if dash else int(first)) for first, dash, last in parts]
