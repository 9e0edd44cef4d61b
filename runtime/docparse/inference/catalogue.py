"""Every stage's model definitions."""

from functools import cache
from pathlib import Path
from runpy import run_path

from docparse.inference.definition import ModelDefinition

PACKAGE = Path(__file__).parent.parent
_STAGES = ("layout", "ocr", "formulas")


@cache
def catalogue() -> tuple[ModelDefinition, ...]:
    # The files are read as data: importing them would load each whole stage, and numpy with it.
    files = (PACKAGE / stage / "models.py" for stage in _STAGES)
    return tuple(model for file in files for model in run_path(str(file))["MODELS"])
