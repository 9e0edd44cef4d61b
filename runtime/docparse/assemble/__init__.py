"""The document-wide pass: what no page can decide alone."""

from docparse.assemble.passes import assemble

__all__ = ["assemble"]
