"""From glyphs to segments, lines and styled text."""
