"""Telling what a file is from its content."""

import re
from io import BytesIO

from docparse.errors import DocumentError, Reason
from docparse.file_names import HEAD_BYTES
from docparse.readers.image import sniff

PDF = "application/pdf"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
HTML, MHTML, EPUB = "text/html", "multipart/related", "application/epub+zip"
TEXT, CSV, MARKDOWN = "text/plain", "text/csv", "text/markdown"
_DOC, _PPT, _XLS = "application/msword", "application/vnd.ms-powerpoint", "application/vnd.ms-excel"
_RTF, _XLSB = "application/rtf", "application/vnd.ms-excel.sheet.binary.macroEnabled.12"
_ODF = "application/vnd.oasis.opendocument."
CONVERTED = {
    _DOC: ("doc", DOCX),
    _RTF: ("rtf", DOCX),
    f"{_ODF}text": ("odt", DOCX),
    _PPT: ("ppt", PPTX),
    f"{_ODF}presentation": ("odp", PPTX),
    _XLS: ("xls", XLSX),
    _XLSB: ("xlsb", XLSX),
    f"{_ODF}spreadsheet": ("ods", XLSX),
}
"""What only LibreOffice reads: its usual suffix, and what it is turned into."""

_OLE_STREAMS = {"WordDocument": _DOC, "PowerPoint Document": _PPT, "Workbook": _XLS, "Book": _XLS}
_MAIN_PARTS = {
    DOCX: rb"(wordprocessingml|ms-word)\.[\w.]+\.main\+xml",
    PPTX: rb"(presentationml|ms-powerpoint)\.[\w.]+\.main\+xml",
    XLSX: rb"(spreadsheetml|ms-excel)\.[\w.]+\.main\+xml",
    _XLSB: rb"ms-excel\.sheet\.binary",
}
_PACKAGE_NAMES = re.compile(rb"\[Content_Types\]\.xml|_rels/|docProps/|word/|ppt/|xl/|mimetypeapplication/")
# What a failed download leaves in place of the document: that is a failure, not a file of another kind.
_FAILED_DOWNLOADS = {
    "a server's error page": rb"(?i)\s*<.{0,300}<title>\s*(40[0-4]|50[0-4])[ :-]+"
    rb"(Bad |Unauthorized|Forbidden|Not Found|Internal Server|Service (Temporarily )?Unavailable|Gateway Time)",
    "a server's XML error": rb"(<\?xml[^>]*>)?\s*<Error>",
    "a Git LFS pointer": rb"version https://git-lfs",
    "nothing but zero bytes": rb"\0+\Z",
}
_OTHERS = {
    "gzip-compressed data": rb"\x1f\x8b",
    "a RAR or 7z archive": rb"Rar!|7z\xbc\xaf",
    "PostScript": rb"%!PS",
    "a DjVu document": rb"AT&TFORM",
}


def media_type_of(data: bytes) -> str:
    """Raises DocumentError, saying what the file is, unless docparse can read it."""
    head = data[:HEAD_BYTES]
    if not head:
        raise DocumentError(Reason.EMPTY, "the file is empty (0 bytes)")
    if head.startswith((b"%PDF-1", b"%PDF-2")):  # Spares most runs the compiling of every signature.
        return PDF
    if head.startswith(b"PK\x03\x04"):
        return _zip_type(data)
    if head.startswith(b"\xd0\xcf\x11\xe0"):
        return _ole_type(data)
    if signed := _signed_type(head):
        return signed
    if failure := _first_match(_FAILED_DOWNLOADS, head):
        raise DocumentError(Reason.WRONG_CONTENT, f"the file holds {failure}, not a document; fetch it again")
    from docparse.readers.plain.kinds import text_type

    return text_type(data)


def _signed_type(head: bytes) -> str | None:
    """The format that a file's first bytes name, if it is no container and no text."""
    if image := sniff(head):
        return image
    if other := _first_match(_OTHERS, head):
        raise unsupported(other)
    if re.match(rb"\s*\{\\rtf", head):
        return _RTF
    # Some servers put headers or a script's output before a PDF. A text that only speaks of one has no objects.
    return PDF if re.search(rb"(?s)\A\W*%PDF-\d|%PDF-\d.*(\d obj|[\0-\x08])", head) else None


def unsupported(what: str) -> DocumentError:
    return DocumentError(Reason.UNSUPPORTED_FORMAT, f"the file is {what}, which docparse does not read")


def _zip_type(data: bytes) -> str:
    from docparse.readers.stated.archive import Archive

    try:
        archive = Archive(data)
    except DocumentError:
        if _PACKAGE_NAMES.search(data, 0, HEAD_BYTES):
            raise
        raise unsupported("a ZIP archive") from None
    if "[Content_Types].xml" in archive and (kind := _main_type(archive.read("[Content_Types].xml"))):
        return kind
    stated = archive.read("mimetype")[:100].decode("latin-1").strip() if "mimetype" in archive else ""
    if (kind := stated.removesuffix("-template")) in CONVERTED:
        if "META-INF/manifest.xml" in archive and b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise encrypted()
        return kind
    if "META-INF/container.xml" in archive:
        return EPUB
    raise unsupported("a ZIP archive")


def _main_type(content_types: bytes) -> str | None:
    return next((kind for kind, pattern in _MAIN_PARTS.items() if re.search(pattern, content_types)), None)


def _ole_type(data: bytes) -> str:
    import olefile

    try:
        with olefile.OleFileIO(BytesIO(data)) as storage:
            kind = next((kind for stream, kind in _OLE_STREAMS.items() if storage.exists(stream)), None)
            is_locked = any(map(storage.exists, ("EncryptedPackage", "EncryptedSummary")))
            if kind == _DOC:  # The flag fEncrypted of the file information block.
                is_locked = bool(storage.openstream("WordDocument").read(12)[11] & 1)
            elif kind == _XLS and storage.exists("Workbook"):  # A FilePass record follows the first record.
                is_locked = storage.openstream("Workbook").read(22)[20:] == b"\x2f\0"
    except (OSError, ValueError, IndexError, OverflowError, RecursionError) as error:
        raise DocumentError(Reason.CORRUPT, f"the Office file is cut short or damaged: {error}") from error
    if is_locked:
        raise encrypted()
    if not kind:
        raise unsupported("an OLE container with no Word, PowerPoint or Excel document")
    return kind


def encrypted() -> DocumentError:
    return DocumentError(Reason.ENCRYPTED, "the file is encrypted; docparse decrypts only PDFs, so save a plain copy")


def _first_match(patterns: dict[str, bytes], head: bytes) -> str | None:
    return next((name for name, pattern in patterns.items() if re.match(pattern, head, re.DOTALL)), None)
