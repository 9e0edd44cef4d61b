"""A document's folder."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO

import msgspec

from docparse.api.options import ParseOptions
from docparse.api.stages import Stage
from docparse.assemble import assemble
from docparse.model.chunk import CHUNKS_FILE, chunk_lines
from docparse.model.document import Block, DocumentHead
from docparse.model.records import DocumentInfo, PageRecord
from docparse.render.content_list import content_list_file
from docparse.render.document_json import document_file
from docparse.render.markdown import markdown_file
from docparse.timing import timed

_BLOCK_BYTES_IN_MEMORY = 16 * 2**20
_BLOCK_DECODER = msgspec.json.Decoder(Block)


def write_document(
    info: DocumentInfo, records: Iterable[PageRecord], options: ParseOptions, folder: Path, source: str
) -> DocumentHead:
    """Reads `records` several times, so that neither they nor the blocks need fit in memory.

    Raises DocumentError, before writing anything, if no page could be read.
    """
    with timed(Stage.ASSEMBLE), SpooledTemporaryFile(_BLOCK_BYTES_IN_MEMORY) as spool:
        head, blocks = assemble(info, records, options)
        for block in blocks:
            spool.write(msgspec.json.encode(block) + b"\n")
        images = (image for record in records for image in record.images.items())
        write_files(head, _SpooledBlocks(spool), images, options, folder, source)
    return head


def write_files(
    head: DocumentHead,
    blocks: Iterable[Block],
    images: Iterable[tuple[str, bytes]],
    options: ParseOptions,
    folder: Path,
    source: str,
) -> None:
    """`document.json` comes last, with the hashes of the others. The chunks name `source` as where they are from."""
    hashes: dict[str, str] = {}
    for name, data in images:
        if name not in hashes:
            hashes[name] = _write(folder / name, [data])
    texts = {"document.md": markdown_file(blocks, options.furniture)}
    if "content-list" in options.formats:
        texts["content_list.json"] = content_list_file(head.pages, blocks)
    for name, pieces in texts.items():
        hashes[name] = _write(folder / name, map(str.encode, pieces))
    if "chunks" in options.formats:
        from docparse.render.chunks import make_chunks

        hashes[CHUNKS_FILE] = _write(folder / CHUNKS_FILE, chunk_lines(make_chunks(head, blocks, options, source)))
    _write(folder / "document.json", document_file(head, blocks, hashes))


def remove_result(folder: Path) -> None:
    """Remove the files that the folder's `document.json` names. Any others are the user's."""
    with suppress(FileNotFoundError, msgspec.DecodeError):
        marker = folder / "document.json"
        names = msgspec.json.decode(marker.read_bytes(), type=_Listing).files
        marker.unlink()
        for path in [*folder.glob("*"), *folder.glob("images/*")]:
            if path.relative_to(folder).as_posix() in names:
                path.unlink()
        with suppress(OSError):
            (folder / "images").rmdir()


class _Listing(msgspec.Struct):
    files: dict[str, str]


def _write(path: Path, pieces: Iterable[bytes]) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    digest = hashlib.sha256()
    with path.open("wb") as stream:
        for piece in pieces:
            stream.write(piece)
            digest.update(piece)
    return digest.hexdigest()


class _SpooledBlocks:
    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool

    def __iter__(self) -> Iterator[Block]:
        self._spool.seek(0)
        return map(_BLOCK_DECODER.decode, iter(self._spool.readline, b""))
