"""Acceptance: parse, prepare, lock, load, decide and save. It names no kind and no record."""
