"""Shares compiled kernels between copies of a task, which ccache cannot do for this driver.

Copies differ only in the name of their workspace, which an object holds in its file names. All such names are
equally long, so one can be written over another.
"""

import contextlib
import hashlib
import os
from collections.abc import Sequence
from pathlib import Path


class CachedObject:
    def __init__(self, text: str, settings: Sequence[str]) -> None:
        """`text` is the preprocessed source."""
        folder = os.environ.get("ASCEND_EMULATOR_OBJECTS")
        self._workspace = os.fsencode(os.environ.get("CCACHE_BASEDIR", ""))
        self._blank = b"\1\2\3".ljust(len(self._workspace), b"\4")
        self._path = None
        # An assembler directive can read a file that the text does not show.
        if folder and self._workspace and ".incbin" not in text:
            inputs = b"\0".join([*map(os.fsencode, settings), text.encode("latin-1")])
            self._path = Path(folder, f"{hashlib.sha256(self._blanked(inputs)).hexdigest()}.o")

    def restore(self, output: str) -> bool:
        if self._path is None:
            return False
        try:
            stored = self._path.read_bytes()
            os.utime(self._path)
        except OSError:
            return False
        checksum, content = stored[:32], stored[32:]
        if hashlib.sha256(content).digest() != checksum:
            return False
        Path(output).write_bytes(content.replace(self._blank, self._workspace))
        return True

    def store(self, output: str) -> None:
        """A write that is cut short does no harm, thanks to the checksum."""
        if self._path and self._workspace in (compiled := Path(output).read_bytes()):
            content = self._blanked(compiled)
            with contextlib.suppress(OSError):
                self._path.write_bytes(hashlib.sha256(content).digest() + content)

    def _blanked(self, data: bytes) -> bytes:
        return data.replace(self._workspace, self._blank)
