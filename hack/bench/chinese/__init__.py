"""A generated suite of born-digital Chinese documents, with exact truth."""
