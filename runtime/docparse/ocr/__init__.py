"""Text from pixels, for whatever a page's text layer lacks or gets wrong."""

from docparse.ocr.routing import FontChecks, complete

__all__ = ["FontChecks", "complete"]
