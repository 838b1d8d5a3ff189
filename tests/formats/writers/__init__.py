"""Writes other profilers' files, laid out as each one's schema or source has them."""
