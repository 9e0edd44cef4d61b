"""Prompts and answer formats, which are data."""

import re
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec
from msgspec import Struct

from docparse.api.vlm import VlmSettings
from docparse.model.records import Subject

TableFormat = Literal["otsl", "markdown"]
TextFormat = Literal["plain", "markdown", "doctags"]


class Preset(Struct, frozen=True, forbid_unknown_fields=True):
    pattern: str
    prompts: dict[Subject, str]
    table_formats: list[TableFormat]
    """Tried in order. Markdown may hold HTML."""
    text_format: TextFormat = "plain"
    takes_page: bool = False
    """Whether the model knows only whole pages. It then gets the crop on an otherwise blank page."""
    longest_side: int = 2048
    least_size: tuple[int, int] = (64, 64)
    """A smaller crop gets a white border, since a model stretches its input to a shape of its own."""
    max_tokens: int = 4096
    parameters: dict[str, bool] = {}
    """Further fields of each request."""


@cache
def presets() -> dict[str, Preset]:
    return msgspec.yaml.decode(Path(__file__).with_name("presets.yaml").read_bytes(), type=dict[str, Preset])


def preset_for(settings: VlmSettings) -> Preset:
    if settings.preset:
        return presets()[settings.preset]
    return next(preset for preset in presets().values() if re.search(preset.pattern, settings.model, re.IGNORECASE))
