"""Sizes far beyond real use. Past one, the input is a mistake, and is refused before it fills the machine."""

MOST_FILES = 50_000
DEEPEST_FOLDER = 50
LARGEST_TASK = 16 << 30
LARGEST_FILE = 2 << 30
LARGEST_CODE = 4 << 20
"""Of a Python file, which is parsed."""
LARGEST_SETTINGS = 1 << 20
MOST_SETTINGS = 200_000
"""Values in a YAML file, with its aliases written out."""
MOST_CASES = 10_000
MOST_COMBINATIONS = 64
"""Of a sweep, unless more are asked for."""
LARGEST_OUTPUT = 64 << 20
"""What one worker or program may print."""


def as_size(limit: int) -> str:
    return f"{limit >> 30} GiB" if limit >> 30 else f"{limit >> 20} MiB"
