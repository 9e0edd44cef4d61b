"""Trains the layout model: `python -m hack.train.layout WORK`. See docs/models/layout.md."""
