"""Make the typical pictures that expose a font with a wrong map: outlines.py FILE TRAINING_PDFS CHECKING_PDFS.

The last two are folders. A glyph's label is what its font says it is, which is nearly always right.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
import pypdfium2
import pypdfium2.raw as pdfium

from docparse.readers.pdf import calls, outlines

_PER_CHARACTER, _PAGES, _FILES_PER_FOLDER = 24, 3, 40


def collect(folder: Path, codes: range) -> tuple[np.ndarray, np.ndarray]:
    """Each distinct picture of these characters in the folder's embedded fonts, and its code."""
    found = set()
    for directory in sorted({path.parent for path in folder.rglob("*.pdf")}):
        for path in sorted(directory.glob("*.pdf"))[:_FILES_PER_FOLDER]:
            try:
                found |= _glyphs_of(pypdfium2.PdfDocument(path), codes)
            except pypdfium2.PdfiumError:
                print(f"skipped {path}")
    rows = np.array([list(row) for row in sorted(found)], np.float32)
    return rows[:, 1:] / 255, rows[:, 0].astype(np.intp)


def _glyphs_of(document: pypdfium2.PdfDocument, codes: range) -> set[bytes]:
    found = set()
    for number in range(0, len(document), len(document) // _PAGES + 1):
        text = document[number].get_textpage()
        kinds = set()
        for index in range(text.count_chars()):
            code = pdfium.FPDFText_GetUnicode(text, index)
            if code in codes and not pdfium.FPDFText_HasUnicodeMapError(text, index):
                owner = pdfium.FPDFText_GetTextObject(text, index)
                kinds.add((int(calls.addresses("FPDFTextObj_GetFont", [owner])[0]), code))
        for font, code in kinds:
            if calls.integers("FPDFFont_GetIsEmbedded", calls.handles(np.array([font])))[0] == 1:
                picture = outlines.draw_outlines(np.array([font]), [code])[0]
                found |= {bytes([code, *np.rint(255 * picture).astype(int)])} if picture.any() else set()
    return found


def prototypes(pictures: np.ndarray, labels: np.ndarray, codes: range) -> np.ndarray:
    """The centres of each character's clusters, once the pictures that their neighbours outvote are left out."""
    squares = np.square(pictures).sum(axis=1)
    parts = np.array_split(pictures, len(pictures) // 1000 + 1)
    neighbours = np.vstack([np.argpartition(squares - 2 * part @ pictures.T, 16)[:, :16] for part in parts])
    sound = (labels[neighbours] == labels[:, None]).mean(axis=1) > 0.6
    cv2.setRNGSeed(0)
    until = (cv2.TERM_CRITERIA_MAX_ITER, 50, 0.0)
    centres = [
        cv2.kmeans(pictures[sound & (labels == code)], _PER_CHARACTER, np.empty(0), until, 5, cv2.KMEANS_PP_CENTERS)[2]
        for code in codes
    ]
    return np.rint(255 * np.array(centres)).astype(np.uint8)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", choices=outlines.ALPHABETS)
    parser.add_argument("training", type=Path)
    parser.add_argument("checking", type=Path)
    arguments = parser.parse_args()
    codes = outlines.ALPHABETS[arguments.file]
    pictures, labels = collect(arguments.training, codes)
    np.save(Path(outlines.__file__).with_name(arguments.file), prototypes(pictures, labels, codes))
    others, truth = collect(arguments.checking, codes)
    claims = (codes.start + (truth - codes.start + shift) % len(codes) for shift in range(len(codes)))
    sound, *swapped = (np.mean(outlines.recognise(others, claim, arguments.file) != claim) for claim in claims)
    print(f"{len(labels)} pictures to learn from, and {len(truth)} to check on")
    print(f"disputed: {sound:.2%} as they are, {np.mean(swapped):.1%} when swapped")


if __name__ == "__main__":
    main()
