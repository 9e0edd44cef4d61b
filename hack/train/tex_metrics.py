"""Writes the metrics of TeX's fonts: python -m hack.train.tex_metrics FOLDER

FOLDER holds the AFM files of the AMS fonts (SIL Open Font License), as Debian's texlive-base does.
"""

import argparse
import re
from pathlib import Path

import numpy as np

from docparse.model import tex_metrics

_SIZES = {
    "CMR": (5, 6, 7, 8, 9, 10, 12, 17), "CMMI": (5, 6, 7, 8, 9, 10, 12), "CMSY": (5, 6, 7, 8, 9, 10),
    "CMBX": (7, 8, 9, 10, 12), "CMTI": (7, 8, 9, 10, 12), "CMEX": (7, 8, 9, 10), "CMSL": (10, 12), "CMSS": (8, 10, 12),
    "CMMIB": (7, 10), "CMBSY": (7, 10), "MSAM": (7, 10), "MSBM": (7, 10), "CMTT": (10,), "CMCSC": (10,),
    "CMBXTI": (10,), "CMSSBX": (10,),
}  # fmt: skip
_CHARACTER = re.compile(r"^C (\d+) ; WX ([\d.]+) ; N \S+ ; B (\S+) (\S+) (\S+) (\S+)", re.MULTILINE)


def _read(path: Path) -> np.ndarray:
    table = np.zeros((tex_metrics.CODES, 5), np.int16)
    for code, advance, left, bottom, right, top in _CHARACTER.findall(path.read_text()):
        if int(code) < tex_metrics.CODES:
            table[int(code)] = int(left), -int(top), int(right), -int(bottom), round(float(advance))
    return table


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("folder", type=Path)
    paths = {path.stem.upper(): path for path in arguments.parse_args().folder.rglob("*.afm")}
    names = [f"{family}{size}" for family, sizes in _SIZES.items() for size in sizes]
    target = Path(tex_metrics.__file__).with_name(tex_metrics.FILE)
    np.savez_compressed(target, names=names, tables=[_read(paths[name]) for name in names])


if __name__ == "__main__":
    main()
