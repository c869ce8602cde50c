"""JSON that holds whatever a path does: a line between our processes, or a document for the user."""

import json
import os
import re
from typing import Any, TypeVar

import msgspec

_Decoded = TypeVar("_Decoded")


def encode(message: object) -> bytes:
    # Unlike msgspec's own encoder, this one can carry a path that is not UTF-8.
    return json.dumps(msgspec.to_builtins(message, enc_hook=os.fspath)).encode() + b"\n"


def decode(line: bytes, kind: "type[_Decoded] | Any") -> _Decoded:
    """Raises ValueError for anything else."""
    try:
        return msgspec.convert(json.loads(line), kind, str_keys=True, dec_hook=lambda path, text: path(text))
    except (msgspec.ValidationError, RecursionError) as error:
        raise ValueError(str(error)) from error


def as_document(value: object) -> str:
    """Bytes of a path that are not UTF-8 are replaced."""
    try:
        encoded = msgspec.json.encode(value)
    except UnicodeEncodeError:
        text = json.dumps(msgspec.to_builtins(value), ensure_ascii=False)
        text = re.sub(r"[\ud800-\udc7f\udd00-\udfff]", "?", text)  # Those that stand for no byte.
        encoded = msgspec.json.encode(
            json.loads(text.encode(errors="surrogateescape").decode(errors="replace"))
        )
    return msgspec.json.format(encoded).decode() + "\n"
