"""The text of a line of the user's source."""

import functools
import os
import stat
from pathlib import Path

_LONGEST = 200


def source_line(file: str | None, line: int | None) -> str | None:
    """Without its indentation. None if it cannot be read."""
    if not file or not line:
        return None
    try:
        status = os.stat(file)  # noqa: PTH116  A Path takes longer to make than all the rest.
        lines = _lines_of(file, status.st_mtime_ns, status.st_size) if stat.S_ISREG(status.st_mode) else []
    except (OSError, ValueError):
        return None
    text = lines[line - 1].decode(errors="replace").strip() if 0 < line <= len(lines) else ""
    return text[:_LONGEST] or None


@functools.lru_cache(maxsize=32)
def _lines_of(file: str, *_version: int) -> list[bytes]:
    return Path(file).read_bytes().splitlines()
