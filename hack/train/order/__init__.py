"""The model of reading order."""
