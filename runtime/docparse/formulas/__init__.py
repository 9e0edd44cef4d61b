"""Formulas to LaTeX: rebuilt from the text layer where there is one, and read by a model where there is not."""

from docparse.formulas.stage import find_inline, read_display

__all__ = ["find_inline", "read_display"]
