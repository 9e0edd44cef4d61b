"""From bytes to page records, and from page records to files."""

from docparse.pipeline.parser import OpenDocument, Parser
from docparse.pipeline.writing import write_document

__all__ = ["OpenDocument", "Parser", "write_document"]
