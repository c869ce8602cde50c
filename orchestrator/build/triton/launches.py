"""A launch as the interpreter recorded it: a kernel's source, and all that it is specialised on."""

import ast
import copy
import json
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

_SHAPE_MAKERS = ("arange", "zeros", "full", "make_block_ptr")
_TILE_NAME = re.compile(r"(?i)block|tile|chunk")


@dataclass(frozen=True)
class Specialisation:
    request: dict[str, Any]
    """`functions`, `arguments` and `options`. No path or line, so a kernel that moves stays cached."""
    places: list[tuple[str, int]]
    """Where each function is defined. The kernel is the first."""
    config: str | None = None
    call: str = ""
    """The arguments that the autotuner was given."""
    identity: str = ""
    """By which the interpreter knows it again."""

    @property
    def name(self) -> str:
        return str(self.request["functions"][0]["name"])

    @property
    def key(self) -> str:
        return json.dumps(self.request)

    def describe(self) -> str:
        """Such as `fp16, BLOCK=1024`."""
        arguments = self.request["arguments"].values()
        types = dict.fromkeys(each["type"][1:] for each in arguments if each.get("type", "").startswith("*"))
        options = (f"{name}={value}" for name, value in self.request["options"].items())
        sizes = self._shaping() or self._named_as_tiles()
        return ", ".join([*types, *(f"{name}={size}" for name, size in sizes.items()), *options])

    def sizes(self) -> dict[str, int]:
        """The constants that may size its blocks: tiles, but also shapes of the data."""
        return self._shaping() | self._named_as_tiles()

    def _shaping(self) -> dict[str, int]:
        tree = ast.parse("\n".join(function["source"] for function in self.request["functions"]))
        calls = (node for node in ast.walk(tree) if isinstance(node, ast.Call))
        makers = (call for call in calls if ast.unparse(call.func).endswith(_SHAPE_MAKERS))
        shaping = {node.id for call in makers for node in ast.walk(call) if isinstance(node, ast.Name)}
        return {name: size for name, size in self._above_one().items() if name in shaping}

    def _named_as_tiles(self) -> dict[str, int]:
        return {name: size for name, size in self._above_one().items() if _TILE_NAME.search(name)}

    def _above_one(self) -> dict[str, int]:
        return {name: holder[key] for name, holder, key in _constants(self.request) if holder[key] > 1}

    def with_tiles(self, tiles: dict[str, int]) -> "Specialisation":
        request = copy.deepcopy(self.request)
        for name, holder, key in _constants(request):
            holder[key] = tiles.get(name, holder[key])
        return replace(self, request=request)


def read_launches(lines: Iterable[str]) -> list[list[Specialisation]]:
    """Each distinct launch, as its alternatives: one for each config of an autotuner."""
    return [[_specialisation(**recorded) for recorded in json.loads(line)] for line in dict.fromkeys(lines)]


def _specialisation(
    places: list[tuple[str, int]],
    config: str | None = None,
    call: str = "",
    identity: str = "",
    **request: Any,
) -> Specialisation:
    return Specialisation(request, places, config, call, identity)


def _constants(request: dict[str, Any]) -> list[tuple[str, dict[str, Any], str]]:
    """Each whole number among the arguments and globals: its name, and where it is held."""
    of_arguments = [(name, each, "constant") for name, each in request["arguments"].items()]
    of_globals = [
        (name, each, "constexpr")
        for function in request["functions"]
        for name, each in function["globals"].items()
    ]
    return [
        (name, holder, key)
        for name, holder, key in (*of_arguments, *of_globals)
        if isinstance(holder, dict) and type(holder.get(key)) is int
    ]
