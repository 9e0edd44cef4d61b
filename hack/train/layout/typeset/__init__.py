"""Random documents whose text colours carry their labels."""
