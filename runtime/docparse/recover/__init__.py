"""Text from pixels, for whatever a page's text layer lacks or gets wrong."""

from docparse.recover.insets import read_insets
from docparse.recover.routing import Readings, complete

__all__ = ["Readings", "complete", "read_insets"]
