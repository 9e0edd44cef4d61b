"""Training the Latin recogniser. See docs/models/latin.md."""
