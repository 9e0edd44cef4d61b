"""Real lines: drawn from text layers, which say what they read, or cut from scans and read by the larger models."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path

import cv2
import numpy as np

from docparse.errors import DocumentError
from docparse.inference.engine import Engine
from docparse.model.geometry import Floats, Mask, as_boxes, bounds
from docparse.model.glyphs import Flag
from docparse.model.page import PageContent
from docparse.readers.pdf import PdfFile
from docparse.recover.areas import whole_page
from docparse.recover.fonts.suspicion import find_suspects
from docparse.recover.ocr.detection import CORE_HEIGHT, typical_thickness
from docparse.recover.ocr.gathering import take_lines
from docparse.recover.ocr.image import Grey, as_grey, blob_boxes, middle_level
from docparse.recover.ocr.preparation import prepare
from docparse.recover.ocr.reading import read_lines
from docparse.recover.ocr.recognition import Recognizer
from docparse.recover.ocr.rules import take_rules
from docparse.recover.ocr.splitting import split_lines
from docparse.text.segments import find_segments
from hack.corpus.catalogue import INDEX, Entry, read_rows
from hack.train.cache import ensure, read
from hack.train.latin.lines import Line
from hack.train.layout.typeset.dice import Dice

_SCALE, _LEAST_CONTRAST, _MOST_LINES = 3.2, 80, 40
_LEAST_CONFIDENCE = 0.85
_UNFIT = Flag.UNMAPPED | Flag.UNSEEN | Flag.SLANTED | Flag.DISPUTED


def harvest(corpus: Path, scanned: bool, pages: float, engine: Engine, kept: Path) -> list[Line]:
    """From the `train` split. A source gives so many pages for each root of its size, and is read only once."""
    sources = defaultdict(list)
    for entry in read_rows(corpus / INDEX, Entry):
        if (entry.split, entry.format, bool(entry.scanned)) == ("train", "pdf", scanned):
            sources[entry.source].append(entry)
    return [
        line
        for name, entries in sources.items()
        for line in read(ensure(kept / f"{name}.pickle", partial(_of_source, corpus, entries, pages, engine)))
    ]


def _of_source(corpus: Path, entries: list[Entry], pages: float, engine: Engine) -> list[Line]:
    dice, lines = Dice(0), list[Line]()
    weight = sum(min(entry.pages, 20) * (1 if entry.language == "en" else 0.1) for entry in entries)
    for entry in dice.choices(entries, k=round(pages * weight**0.5)):
        with suppress(DocumentError), PdfFile((corpus / entry.path).read_bytes()) as file:
            content = file.read(dice.randint(1, file.page_count))
            if max(content.width, content.height) < 1300:
                lines += _scanned(content, engine, dice) if entry.scanned else _printed(content, dice)
    return lines


def _printed(content: PageContent, dice: Dice) -> Iterator[Line]:
    glyphs = content.glyphs
    if not len(glyphs) or ((suspicion := find_suspects(glyphs)) and suspicion.doubted.any()):
        return
    grey = as_grey(cv2.cvtColor(content.canvas.render(whole_page(content), 72 * _SCALE), cv2.COLOR_RGB2GRAY))
    segments = find_segments(content)
    for number in dice.sample(range(len(segments)), min(len(segments), _MOST_LINES)):
        own = glyphs[segments.glyphs[segments.starts[number] :][: segments.counts[number]]]
        words = segments.text[number].split()
        left, top, right, bottom = (round(edge * _SCALE) for edge in bounds(own.ink))
        pixels = grey[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1]
        if own.has(_UNFIT).any() or own.turn.any() or min(pixels.shape) < 4 or sum(map(len, words)) != len(own):
            continue
        ink = as_grey(cv2.absdiff(pixels, np.full_like(pixels, middle_level(pixels[[0, -1]]))))
        if ink.max() > _LEAST_CONTRAST and len(ink) > 0.4 * _SCALE * own.size.max():
            starts = np.cumsum([len(word) for word in words[:-1]], dtype=np.intp)
            cuts = (own.ink[starts, 0] + own.ink[starts - 1, 2]) / 2 * _SCALE - left + 1
            yield Line.of(as_grey(ink * (255 / ink.max())), words, _with_ends(cuts, ink))


def _scanned(content: PageContent, engine: Engine, dice: Dice) -> Iterator[Line]:
    recognizer = Recognizer(engine)
    image, cores = prepare(content, whole_page(content), True, as_boxes([]), engine, recognizer)
    if not cores:
        return
    em, paper = typical_thickness(cores) / CORE_HEIGHT, image.paper
    rules = take_rules(image.grey, blob_boxes((image.grey < 0.6 * paper).view(np.uint8)), cores, em)
    lines = [line for line in split_lines(take_lines(image.grey, cores, rules, em, paper), rules) if not line.mark]
    for line, reading in read_lines(dice.sample(lines, min(len(lines), 2 * _MOST_LINES)), recognizer, {}, False):
        if reading.text and reading.confidence.min() > _LEAST_CONFIDENCE:
            starts = np.flatnonzero(reading.spaced)
            words = ["".join(word) for word in np.split(np.array(list(reading.text)), starts)]
            cuts = [_gap(line.inked_columns, *reading.x[start - 1 : start + 1]) for start in starts]
            yield Line.of(as_grey(line.darkness * 255), words, _with_ends(np.array(cuts), line.pixels))


def _gap(inked: Mask, left: float, right: float) -> float:
    """The middle of the blank columns between two characters."""
    blank = max(int(left), 0) + np.flatnonzero(~inked[max(int(left), 0) : int(right)])
    return float(np.median(blank)) if len(blank) else (left + right) / 2


def _with_ends(cuts: Floats, pixels: Grey) -> Floats:
    return np.concatenate([[0], cuts, [pixels.shape[1]]], dtype=np.float32)
