"""visualize_data.bin: a run of blocks, each behind a 12-byte header that gives its length."""

import json
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from orchestrator.profiling.model import ProfileError

NAMES = {
    1: "source file",
    2: "trace",
    3: "source lines",
    4: "instructions",
    5: "base info",
    6: "pipe load chart",
    7: "pipe load table",
    8: "memory map",
    9: "memory tables",
    12: "load across cores",
    13: "roofline",
    14: "cache heat map",
    15: "stall reasons",
}
_HEADER = struct.Struct("<QBBBB")
_SOURCE_TYPE = 1
_PATH_BYTES = 4096
"""Before a source file's text, and not counted in its length."""


@dataclass(frozen=True)
class Block:
    path: Path
    type: int
    offset: int
    size: int

    @property
    def name(self) -> str:
        return NAMES.get(self.type, f"type {self.type}")

    def text(self) -> str:
        with self.path.open("rb") as file:
            file.seek(self.offset)
            return file.read(self.size).rstrip(b"\0").decode(errors="replace")

    def json(self) -> Any:
        try:
            return json.loads(self.text())
        except (ValueError, RecursionError) as error:
            message = (
                f"The {self.name} block at byte {self.offset} of {self.path} is not valid JSON: {error}."
            )
            raise ProfileError(message, "Record it again with `msprof op`.") from error


def may_be_blocks(path: Path) -> bool:
    with path.open("rb") as file:
        return path.name.startswith("visualize_data") or file.read(_HEADER.size)[10:] == b"ZZ"


def read_blocks(path: Path) -> list[Block]:
    blocks: list[Block] = []
    size, offset = path.stat().st_size, 0
    with path.open("rb") as file:
        while offset < size or not blocks:
            file.seek(offset)
            length, kind, padding, _, reserved = _HEADER.unpack(
                file.read(_HEADER.size).ljust(_HEADER.size, b"\xff")
            )
            start = offset + _HEADER.size + (_PATH_BYTES if kind == _SOURCE_TYPE else 0)
            is_header = 0 < kind < 64 and padding <= min(3, length) and reserved in (0, ord("Z"))
            if not blocks and not is_header:
                message = f"{path} is unsupported: it does not start with a block of `msprof op`."
                raise ProfileError(
                    message, "Give the visualize_data.bin that `msprof op` wrote, or its folder."
                )
            if not is_header or start + length > size:
                message = (
                    f"{path} is cut short or damaged at byte {offset:,}, after {len(blocks)} whole blocks."
                )
                raise ProfileError(message, "Copy it again, or record it again with `msprof op`.")
            blocks.append(Block(path, kind, start, length - padding))
            offset = start + length
    return blocks


def block_text(path: Path, index: int) -> str:
    blocks = read_blocks(path)
    if not 0 <= index < len(blocks):
        listed = ", ".join(f"{number} ({block.name})" for number, block in enumerate(blocks))
        raise ProfileError(f"{path} has no block {index}.", f"It has {listed}.")
    block = blocks[index]
    return block.text() if block.type == _SOURCE_TYPE else json.dumps(block.json(), indent=2)
