"""Lines that real pages have too few of: other typefaces, screen type, figures, codes and other alphabets."""

import re
import shutil
import string
import unicodedata
from functools import cache
from pathlib import Path

import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from hack.train.debian import unpack
from hack.train.latin.lines import CHARACTERS, Line
from hack.train.layout.typeset.dice import Dice

_USUAL = "urw-base35 liberation2 crosextra-carlito crosextra-caladea wine cmu texgyre courier-prime arphic-uming"
_RARE = (
    "dejavu-core dejavu-extra oldstandard ebgaramond linuxlibertine freefont-ttf open-sans lato inconsolata ocr-b "
    "sil-charis paratype wqy-zenhei comic-neue go adf-baskervald adf-gillius gfs-didot routed-gothic league-spartan "
    "cabin hack roboto-slab goudybookletter fanwood lindenhill anonymous-pro"
)
_NOT_TEXT = re.compile(
    r"SC|Caps|Sym|D05|Z003|[Cc]horus|Init|_[IK]|dings|marlett|symbol|Hair|Thin|Outline|cmun(bt|vi|ci|u)|OCRB[EFLX]"
    r"|small|system|fixedsys|ms_sans|^courier"
)
"""Small capitals, symbols, scripts, hairlines, and bitmaps of one size."""
_OTHERS = "àáâäãåçèéêëìíîïñòóôöõùúûüýßøæłšžčřğıÉÖÜ©®™†‡¶¥¢±×÷≤≥≠≈∞∑∫√→←½¼αβγδεθλμπστφωΔΣΩбвгджзилпфчшыяДЖИЛЯ■□▲►✓"
_MARKS = "\u0327\u0327\u0327\u0328\u0307\u0307\u0301\u0300\u0302\u0303\u0304\u0306\u0308\u030a\u030c"
_UNITS = "% % % x bn m k mm kg V mA MHz ms bp °C ° * ** th".split()  # noqa: SIM905


class Typesetter:
    def __init__(self, work: Path, words: list[list[str]]) -> None:
        """`words` are those of real lines."""
        self._usual, self._rare = ([_fonts(f"fonts-{name}", work) for name in n.split()] for n in (_USUAL, _RARE))
        self._words = words

    def line(self, dice: Dice) -> Line | None:
        path = dice.choice(dice.choice(self._usual if dice.chance(0.55) else self._rare))
        is_screen = dice.chance(0.35)
        font, known = _font(path, dice.randint(10, 17) if is_screen else dice.pick(26, 32)), _characters(path)
        words = [word for word in self._text(dice) if set(word) <= known]
        text = (" " * dice.few(1, 2)).join(words)
        image = Image.new("L", (round(font.size * (len(text) + 2)), round(2 * font.size)))
        draw = ImageDraw.Draw(image)
        draw.fontmode = "1" if is_screen and font.size > 11 and dice.chance(0.25) else "L"
        draw.text((font.size // 2, font.size // 4), text, 255, font)
        if not (box := image.getbbox()) or box[3] - box[1] < 0.35 * font.size:
            return None
        ink = np.pad(np.asarray(image.crop(box)), 1)
        return Line(ink, [" ".join(words)], np.array([0, ink.shape[1]], np.float32))

    def _text(self, dice: Dice) -> list[str]:
        kind = dice.weighted({"real": 10, "figures": 4, "codes": 3, "foreign": 2, "accented": 4})
        if kind == "figures":
            return [_figure(dice) for _ in range(dice.few(1, 4))]
        if kind == "codes":
            return [_code(dice) for _ in range(dice.few(1, 4))]
        words = dice.choice(self._words)
        words = words[dice.randrange(len(words)) :][: dice.randint(1, 5)]
        words = [dice.weighted({word: 12, word.upper(): 1, word.title(): 2})[:24] for word in words]
        at = dice.randrange(len(words))
        if kind == "foreign":
            place, other = dice.randint(0, len(words[at])), "".join(dice.choices(_OTHERS, k=dice.few(1, 2)))
            words[at] = words[at][:place] + other + words[at][place + 1 :]
        if kind == "accented":
            words[at] = _accented(words[at], dice)
        return words


def _accented(word: str, dice: Dice) -> str:
    """A cedilla or a dot is a few pixels, and the word is English without it."""
    for mark in dice.choices(_MARKS, k=8):
        at = dice.randrange(len(word))
        if len(letter := unicodedata.normalize("NFC", word[at] + mark)) == 1 and letter < "\u0180":
            return word[:at] + letter + word[at + 1 :]
    return word


def _figure(dice: Dice) -> str:
    value = dice.random() * 10 ** dice.few(0, 8)
    plain = f"{value:{dice.pick(',', ',', '')}.{dice.pick(0, 0, 1, 1, 2, 2, 3, 4)}f}"
    repeated = re.sub(r"\d", lambda found: dice.pick(found[0], "0", "1"), plain)
    date = dice.pick("/", "-", ".", ":").join(f"{dice.randint(0, most):02}" for most in dice.sample((12, 31, 2030), 3))
    number = dice.weighted({plain: 6, repeated: 2, date: 1})
    form = dice.weighted({"{}": 8, "({})": 2, "-{}": 2, "${}": 1, dice.pick(*"+£€<>~=§#–") + "{}": 1, "[{}]": 0.4})
    return form.format(number + (dice.choice(_UNITS) if dice.chance(0.25) else ""))


def _code(dice: Dice) -> str:
    """No spelling helps with these, so the model must look at each character."""
    letters = dice.pick(
        string.ascii_lowercase,
        string.ascii_letters,
        string.ascii_uppercase + string.digits + "-_/",
        string.ascii_lowercase + string.digits + "._()",
        CHARACTERS[:-1],
    )
    return "".join(each * dice.weighted({1: 9, 2: 1}) for each in dice.choices(letters, k=dice.randint(1, 8)))


def _fonts(package: str, work: Path) -> list[Path]:
    if not (folder := work / "fonts" / package).exists():
        found = [path for path in unpack(package, work).rglob("*.[ot]t[fc]") if not path.is_symlink()]
        folder.mkdir(parents=True)
        for path in found:
            if not _NOT_TEXT.search(path.name) and set(string.printable[:94]) <= _characters(path):
                shutil.copy(path, folder)
    return sorted(folder.iterdir())


@cache
def _characters(path: Path) -> frozenset[str]:
    return frozenset(map(chr, TTFont(path, fontNumber=0, lazy=True).getBestCmap() or ()))


@cache
def _font(path: Path, size: int) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, size, layout_engine=ImageFont.Layout.BASIC)
