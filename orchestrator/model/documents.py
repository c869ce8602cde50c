"""The JSON documents that we write for users."""

import re
from collections.abc import Callable
from typing import Any

import msgspec

_NOT_UNICODE = re.compile("[\ud800-\udfff]")


def as_document(value: object) -> str:
    """JSON cannot hold the bytes of a path that is not UTF-8, so they are replaced."""
    plain = map_text(msgspec.to_builtins(value), lambda text: _NOT_UNICODE.sub("\ufffd", text))
    return msgspec.json.format(msgspec.json.encode(plain)).decode() + "\n"


def map_text(value: Any, change: Callable[[str], str]) -> Any:
    """Changes every string in nested dicts and lists."""
    if isinstance(value, dict):
        return {map_text(key, change): map_text(item, change) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [map_text(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
