"""A document as Markdown, JSON, chunks, a content list or a review page."""
