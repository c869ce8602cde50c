"""A run: its stages, the context that they share, and its record. Start with run.py."""
