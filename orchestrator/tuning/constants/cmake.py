"""`set(NAME VALUE)`, and `NAME=VALUE` among the compiler's definitions."""

import re
from collections.abc import Iterator

from orchestrator.build.arch_patch import STRING_OR_COMMENT
from orchestrator.tuning.constants.definition import Definition

_SET = re.compile(rb'\b(?i:set)\s*\(\s*(\w+)\s+"?([\w.+-]+)"?\s*(?:\)|CACHE\b)')
_DEFINITION = re.compile(rb'(?<=[\s(";:])(?:-D)?(\w+)=([\w.+-]+)(?=[\s)";>])')


def definitions(file: str, content: bytes) -> Iterator[Definition]:
    code = STRING_OR_COMMENT.sub(lambda match: match[1] or b" " * len(match[0]), content)
    for match in (*_SET.finditer(code), *_DEFINITION.finditer(code)):
        yield Definition(
            name=match[1].decode(),
            file=file,
            language="cmake",
            line=content.count(b"\n", 0, match.start(1)) + 1,
            start=match.start(2),
            end=match.end(2),
            text=match[2].decode(),
        )
