"""Decisions: what is wanted and what is observed go in, a status and actions come out."""
