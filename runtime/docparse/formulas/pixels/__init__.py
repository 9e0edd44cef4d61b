"""Formulas that only pixels show: on scans, in pictures, and in fonts that cannot be read."""
