"""The faults of particular fonts and producers. They are mended, or marked, before any font is judged."""

from functools import reduce

from docparse.model.glyphs import Glyphs
from docparse.recover.fonts.bitmaps import align_ideographs, without_blanks
from docparse.recover.fonts.cambria import decode_cambria_math
from docparse.recover.fonts.computer_modern import name_bitmap_fonts
from docparse.recover.fonts.founder import name_symbols, restore_latin
from docparse.recover.fonts.ligatures import spell_ligatures
from docparse.recover.fonts.mathabx import decode_mathabx
from docparse.recover.fonts.operators import restore_operators
from docparse.recover.fonts.swaps import with_swaps_disputed

_STEPS = (
    name_bitmap_fonts,
    decode_mathabx,
    decode_cambria_math,
    name_symbols,
    restore_latin,
    restore_operators,
    without_blanks,
    align_ideographs,
    spell_ligatures,
    with_swaps_disputed,
)


def mend_known_faults(glyphs: Glyphs) -> Glyphs:
    return reduce(lambda mended, step: step(mended), _STEPS, glyphs)
