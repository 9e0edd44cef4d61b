"""Models on a Triton server: writing its repository, and calling it."""
