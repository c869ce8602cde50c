"""What the emulator lacks, as the driver meets it: in clang's errors, and as headers that are not there."""

import contextlib
import json
import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from . import reporting
from .ir import Place
from .missing_api import missing_api
from .reporting import Remark

_HEADER = "the header "
_NOWHERE = "/emulator/missing"


class Gap(NamedTuple):
    what: str
    place: Place


def gap_of(error: Remark, root: str) -> Gap | None:
    quoted = reporting.source_line(error.file, error.line)
    what = missing_api(f"{error.message}\n {error.line} | {quoted}{error.notes}", Path(root))
    if what is None:
        return None
    places = [(error.file, error.line), *error.places_in_notes()]
    return Gap(what, next((each for each in places if not each[0].startswith(f"{root}/")), places[0]))


def preprocess_despite_gaps(preprocess: Callable[[list[str]], str], root: str) -> tuple[str, list[Gap]]:
    """The text, and the vendor's headers that are missing, which read as empty."""
    gaps: list[Gap] = []
    options: list[str] = []
    with contextlib.ExitStack() as cleanup:
        while True:
            try:
                return preprocess(options), gaps
            except subprocess.CalledProcessError as failure:
                errors = (each for each in reporting.remarks(failure.stderr) if each.is_error)
                gap = next((gap_of(error, root) for error in errors), None)
                if gap is None or gap in gaps or not gap.what.startswith(_HEADER):
                    raise
                gaps.append(gap)
                options = _with_empty_headers(
                    [each.what.removeprefix(_HEADER) for each in gaps], root, cleanup
                )


def _with_empty_headers(names: list[str], root: str, cleanup: contextlib.ExitStack) -> list[str]:
    """They are links in clang's mind only, so the build's list of dependencies names a file that stays."""
    import tempfile

    empty = f"{root}/include/emulator/empty.h"
    links = [{"type": "file", "name": f"{_NOWHERE}/{name}", "external-contents": empty} for name in names]
    overlay = cleanup.enter_context(tempfile.NamedTemporaryFile("w", encoding="utf-8"))  # noqa: SIM115
    json.dump({"version": 0, "use-external-names": True, "roots": links}, overlay)
    overlay.flush()
    return ["-ivfsoverlay", overlay.name, "-idirafter", _NOWHERE]
