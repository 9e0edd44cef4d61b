"""Image files as documents."""

from docparse.raster.file import RasterFile
from docparse.raster.formats import sniff

__all__ = ["RasterFile", "sniff"]
