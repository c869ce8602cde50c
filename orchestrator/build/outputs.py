"""What the project builds as it is configured now, from CMake's File API."""

import json
import os
from pathlib import Path
from typing import Any

QUERY = "codemodel-v2"
_API = ".cmake/api/v1"


def ask_for_outputs(build: Path) -> None:
    """CMake answers when it next configures."""
    (build / _API / "query").mkdir(parents=True, exist_ok=True)
    (build / _API / "query" / QUERY).touch()


def built_outputs(build: Path, kind: str | None = None) -> list[Path]:
    """Those of every target, or of one kind such as EXECUTABLE, in the order of their declarations."""
    replies = build / _API / "reply"

    def read(name: str) -> Any:
        return json.loads(os.fsdecode((replies / name).read_bytes()))

    index = read(max(replies.glob("index-*.json")).name)
    listed = read(index["reply"][QUERY]["jsonFile"])["configurations"][0]["targets"]
    targets = [read(each["jsonFile"]) | each for each in listed]
    wanted = [target for target in targets if "artifacts" in target and kind in (None, target["type"])]
    paths = (build / each["path"] for target in sorted(wanted, key=_place) for each in target["artifacts"])
    return [path for path in paths if path.is_file()]


def _place(target: dict[str, Any]) -> tuple[int, int]:
    declaration = target["backtraceGraph"]["nodes"][target["backtrace"]]
    return target["directoryIndex"], declaration.get("line", 0)
