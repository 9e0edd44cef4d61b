"""Checks that users run: two outputs against each other, and a machine against what a job needs."""
