"""What printers, scanners and screenshots do to a line, and how the pipeline then cuts it out."""

import cv2
import numpy as np

from docparse.model.geometry import Floats
from docparse.recover.ocr.image import Grey, as_grey
from docparse.recover.ocr.lines import INK, LineImage
from hack.train.layout.typeset.dice import Dice

_GRAIN = np.random.default_rng(0).standard_normal((256, 4096), np.float32)
_BLOTCHES = cv2.resize(_GRAIN[:32, :512], (4096, 256), interpolation=cv2.INTER_CUBIC)
_SCREEN_HEIGHT = 20


def worn(ink: Grey, dice: Dice, is_scanned: bool) -> Grey | None:
    """A strip as the recognisers get it, or None if nothing is left of the line."""
    height = len(ink)
    page = _askew(np.pad(ink, height // 4).astype(np.float32) / 255, dice)
    if dice.chance(0.1):
        _add_scraps(page, height // 4, dice)
    if is_scanned:
        page = _scanned(page, height, dice) if dice.chance(0.25) else page
    elif height < _SCREEN_HEIGHT:
        page = _enlarged(_compressed(page, dice) if dice.chance(0.4) else page, dice)
    elif (kind := dice.weighted({"clean": 1, "coarse": 3, "scanned": 5})) == "coarse":
        scale = dice.uniform(9, 22) / height
        page = np.asarray(cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.float32)
        page = _enlarged(_compressed(page ** dice.uniform(0.6, 1.3), dice) if dice.chance(0.5) else page, dice)
    elif kind == "scanned":
        page = _scanned(page, height, dice)
    inked = page > INK * page.max()
    rows, columns = np.flatnonzero(inked.any(axis=1)), np.flatnonzero(inked.any(axis=0))
    if len(rows) < 5 or page.max() < 0.1:
        return None
    above, below = (dice.weighted({1: 12, 0: 1, dice.randint(2, max(2, len(page) // 4)): 2}) for _ in range(2))
    page = page[max(rows[0] - above, 0) : rows[-1] + 1 + below, max(columns[0] - 1, 0) : columns[-1] + 2]
    return LineImage(as_grey((230 - 200 * page).clip(0, 255)), page, 230, np.eye(3)).strip


def _askew(page: Floats, dice: Dice) -> Floats:
    height, width = page.shape
    lean, rise = dice.gauss(0, 0.03), dice.gauss(0, 0.02) * height / max(width, 4 * height)
    matrix = np.array([[1, lean, dice.random() - lean * height / 2], [rise, 1, dice.random() - rise * width / 2]])
    return np.asarray(cv2.warpAffine(page, matrix, (width, height)), np.float32) if height > 30 else page


def _add_scraps(page: Floats, margin: int, dice: Dice) -> None:
    """An underline, or the tips of the next line's letters."""
    left, right = sorted(dice.choices(range(page.shape[1]), k=2)) if dice.chance(0.5) else (margin, -margin)
    if dice.chance(0.5):
        row = len(page) - margin - dice.randint(-1, margin // 2)
        page[row : row + 1 + margin // 8, left:right] = 1
    else:
        tips = np.roll(page[::-1], dice.randrange(page.shape[1]), axis=1)[margin + 1 : margin + 2 + margin // 4]
        row = dice.pick(max(margin - len(tips), 0), len(page) - margin)
        page[row : row + len(tips), left:right] += tips[: len(page) - row, left:right]


def _scanned(page: Floats, height: int, dice: Dice) -> Floats:
    """Baird's model: blur, noise and a threshold that may be hard or soft."""
    damage, scale = dice.random() ** 1.5, min(1.0, dice.uniform(16, 40) / height)
    page = np.asarray(cv2.GaussianBlur(page, (0, 0), height * dice.uniform(0.01, 0.025 + 0.025 * damage)), np.float32)
    page = np.asarray(cv2.resize(page, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA), np.float32)
    page = page / max(float(page.max()), 0.1) * (1 + 0.25 * damage * dice.random() * _noise(_BLOTCHES, page, dice))
    page += _noise(_GRAIN, page, dice) * (0.02 + 0.13 * damage * dice.random()) * (0.5 + page)
    if dice.chance(0.6):
        level = 0.42 + dice.uniform(-1, 1) * (0.08 + 0.14 * damage)
        page = ((page - level) * dice.pick(3, 6, 100) + 0.5).clip(0, 1)
    for _ in range(dice.few(0, 3) if dice.chance(0.3) else 0):
        page[dice.randrange(len(page) // 6, len(page) * 5 // 6), dice.randrange(page.shape[1])] = 1
    page = _compressed(page, dice) if dice.chance(0.3) else page
    return _enlarged(page, dice) if dice.chance(0.3) else page


def _noise(field: Floats, like: Floats, dice: Dice) -> Floats:
    top, left = (dice.randint(0, room - side) for room, side in zip(field.shape, like.shape, strict=True))
    return field[top : top + like.shape[0], left : left + like.shape[1]]


def _compressed(page: Floats, dice: Dice) -> Floats:
    grey = as_grey((230 - 200 * page).clip(0, 255))
    jpeg = cv2.imencode(".jpg", grey, (cv2.IMWRITE_JPEG_QUALITY, dice.randint(30, 90)))[1]
    return (230 - np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_GRAYSCALE), np.float32)) / 200


def _enlarged(page: Floats, dice: Dice) -> Floats:
    """As a coarse picture is when its page is drawn."""
    zoom, method = dice.uniform(1.1, 2.2), dice.pick(cv2.INTER_LINEAR, cv2.INTER_LINEAR, cv2.INTER_AREA)
    return np.asarray(cv2.resize(page, None, fx=zoom, fy=zoom, interpolation=method), np.float32)
