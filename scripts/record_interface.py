"""Prints the interface of the orchestrator that it runs under, which must be installed from a checkout.

With a FOLDER it stores the interface there, beside two tasks and what this version makes of them. At each
release, give it tests/data/released/COMMIT: tests/test_compatibility.py holds later versions to every
such folder.

The interface is a list of facts for each thing. A later version must keep them and may add others. Those
that start with `requires` go the other way: it may drop them, and must add none.
"""

import argparse
import ast
import contextlib
import dataclasses
import functools
import importlib
import inspect
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import types
import typing
import zipfile
from collections import abc
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any
from unittest import mock

import msgspec
import yaml

import orchestrator
import orchestrator.cli
import orchestrator.profiling
import orchestrator.wa
from orchestrator import Options

Facts = Iterator[tuple[str, str]]
"""Each is a thing, and something that is true of it."""

CHECKOUT = Path(orchestrator.__file__).parents[1]
PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (orchestrator, orchestrator.profiling, orchestrator.wa)
    for name in module.__all__
}
ARITIES: dict[object, list[object]] = {
    None: [1],
    "?": [0, 1],
    "+": [1, "many"],
    "*": [0, 1, "many"],
    argparse.REMAINDER: [0, 1, "the rest"],
}
ONE_SMALL_CASE = "\ndef get_input_groups():\n    return [[torch.randn(40), torch.randn(40)]]\n"


def python_api() -> Facts:
    for name, value in PUBLIC.items():
        yield from facts_of_class(name, value) if inspect.isclass(value) else facts_of_function(name, value)
    outcome: Any
    for outcome in ("ok", "kernel_fail", "infra_fail"):
        code = orchestrator.Result(outcome=outcome, runs=[], out_dir="").exit_code
        yield "orchestrator.Result", f"exits {code} for {outcome}"


def facts_of_function(name: str, function: Callable[..., object]) -> Facts:
    yield name, "is callable"
    yield from facts_of_parameters(name, function)
    yield from facts_of_value(name, "()", typing.get_type_hints(function).get("return"), members_of)


def facts_of_class(name: str, kind: type) -> Facts:
    yield from facts_of_parameters(name, kind)
    if issubclass(kind, Exception):
        error: Any = kind("A message.")
        yield from ((name, f"is caught as {base.__name__}") for base in kind.__mro__[:-2])
        yield from ((name, f"has {attribute}") for attribute in vars(error))
        yield name, f"exits {int(error.exit_code)}"
    else:
        yield from members_of(name, kind)


def facts_of_parameters(name: str, function: Callable[..., object]) -> Facts:
    for position, each in enumerate(inspect.signature(function).parameters.values()):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield name, f"takes {each.kind.description} arguments"
            continue
        if each.kind != each.KEYWORD_ONLY:
            yield name, f"takes {each.name} at {position}"
        if each.kind != each.POSITIONAL_ONLY:
            yield name, f"takes {each.name} by name"
        if each.default is each.empty:
            yield name, f"requires {each.name}"
        elif isinstance(each.default, str | int | float | tuple | None):
            yield name, f"{each.name} defaults to {each.default!r}"


def members_of(name: str, kind: type) -> Facts:
    for field, hint in typing.get_type_hints(kind).items():
        if not field.startswith("_"):
            yield from facts_of_value(name, f".{field}", hint, members_of)
    for attribute, member in inspect.getmembers(kind):
        # A static method makes another of its kind, whose members would never end.
        if attribute.startswith("_") or isinstance(
            inspect.getattr_static(kind, attribute, None), staticmethod
        ):
            continue
        if isinstance(member, property):
            hint = typing.get_type_hints(member.fget).get("return")
            yield from facts_of_value(name, f".{attribute}", hint, members_of)
        elif inspect.isfunction(member):
            yield from facts_of_function(f"{name}.{attribute}", types.MethodType(member, kind))


def keys_of(name: str, kind: type) -> Facts:
    for field in msgspec.structs.fields(kind):
        yield from facts_of_value(name, f".{field.encode_name}", field.type, keys_of)
        if not typing.cast(Any, kind).__struct_config__.omit_defaults:
            yield name, f".{field.encode_name} is never left out"


def settings_of(name: str, kind: type) -> Facts:
    for field in msgspec.structs.fields(kind):
        yield from facts_of_value(name, f".{field.encode_name}", field.type, settings_of)
        if field.required:
            yield name, f"requires {field.encode_name}"


def facts_of_value(name: str, path: str, hint: Any, expand: Callable[[str, type], Facts]) -> Facts:
    """A type that is not exported goes by the way to it, since its own name may change."""
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin in (typing.Union, types.UnionType, typing.Annotated):
        for choice in arguments[:1] if origin is typing.Annotated else arguments:
            yield from facts_of_value(name, path, choice, expand)
    elif origin is typing.Literal:
        yield from ((name, f"{path} may be {value}") for value in arguments)
    elif origin in (dict, abc.Mapping):
        yield from facts_of_value(name, f"{path}.*", arguments[1], expand)
    elif origin in (list, tuple, abc.Sequence):
        for item in (item for item in arguments if item is not Ellipsis):
            yield from facts_of_value(name, f"{path}[]", item, expand)
    elif hint is type(None):
        return
    elif is_record(hint) and (
        hint not in PUBLIC.values() or (expand is keys_of and hint is orchestrator.Run)
    ):
        yield from expand(name + path, hint)
    else:
        yield name, f"{path} is {getattr(hint, '__name__', hint)}"


def is_record(hint: Any) -> bool:
    return inspect.isclass(hint) and (dataclasses.is_dataclass(hint) or issubclass(hint, msgspec.Struct))


def commands() -> Facts:
    return facts_of_parser("orchestrate", orchestrator.cli.build_parser())


def facts_of_parser(name: str, parser: argparse.ArgumentParser) -> Facts:
    positionals = [action for action in parser._actions if not action.option_strings]
    for action in parser._actions:
        if isinstance(action, argparse._SubParsersAction):
            for command, inner in action.choices.items():
                yield from facts_of_parser(f"{name} {command}", inner)
            continue
        words = action.option_strings or [f"argument {positionals.index(action)}"]
        for word in words:
            yield from ((name, f"{word} takes {n}") for n in ARITIES.get(action.nargs, [action.nargs]))
            if action.nargs != 0:
                yield from ((name, f"{word} may be {value}") for value in action.choices or ["anything"])
        if action.required and 0 not in ARITIES.get(action.nargs, []):
            # By its first long name, so that a further name is no further demand.
            yield name, f"requires {min(words, key=lambda word: not word.startswith('--'))}"


def variables() -> Facts:
    """Those that the manual documents and the code reads."""
    manual = "".join(page.read_text() for page in CHECKOUT.glob("docs/*.md"))
    # The names of some are put together at run time, so a command is watched too.
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(os, "environ", WatchedEnvironment()) as seen,
    ):
        printed_by("lint", folder)
    for name in sorted(set(re.findall(r"ORCHESTRATE_[A-Z_]+", manual)) & (seen.asked | strings_in_code())):
        yield "environment", f"{name} is read"


class WatchedEnvironment(dict[str, str]):
    def __init__(self) -> None:
        super().__init__(os.environ)
        self.asked: set[str] = set()

    def get(self, name: str, default: Any = None, /) -> Any:
        self.asked.add(name)
        return super().get(name, default)


def findings() -> Facts:
    rows = re.findall(r"^\| (`.*?) \|", (CHECKOUT / "docs/findings.md").read_text(), re.MULTILINE)
    for kind in sorted(set(re.findall(r"`(\w+)`", " ".join(rows))) & strings_in_code()):
        yield "kinds", f"{kind} is reported"
    for kind in sys.modules[orchestrator.Finding.__module__].WARNING_KINDS:
        yield "kinds", f"{kind} can be set under warnings"


@functools.cache
def strings_in_code() -> set[str]:
    found: set[str] = set()
    for path in CHECKOUT.glob("orchestrator/**/*.py"):
        nodes = ast.walk(ast.parse(path.read_bytes()))
        found.update(str(node.value) for node in nodes if isinstance(node, ast.Constant))
    for path in CHECKOUT.glob("orchestrator/**/*.cpp"):
        found.update(re.findall(r'"(\w+)"', path.read_text()))
    return found


def settings() -> Facts:
    reader = importlib.import_module("orchestrator.task.settings")
    yield from settings_of("task.yaml", reader._Document)
    yield from settings_of("task.yaml.orchestrate", reader.Checks)


def answers() -> Facts:
    for name, question in yaml.safe_load((CHECKOUT / "templates/questions.yml").read_text()).items():
        if not name.startswith("_") and question.get("when") is not False:
            yield "copier", f"{name} is {question['type']}"
            if "default" not in question:
                yield "copier", f"requires {name}"
            elif "[[" not in str(question["default"]):
                yield "copier", f"{name} defaults to {question['default']!r}"


def typed_documents() -> Facts:
    """From their types, because no one run fills in every key."""
    yield from keys_of("result.json", orchestrator.Result)
    yield from keys_of("a finding", orchestrator.Finding)
    yield from keys_of("profile-bench", orchestrator.BenchResult)
    yield from keys_of("profile-report", orchestrator.profiling.ProfileReport)


def printed_documents() -> Facts:
    usage = json.loads(printed_by("cache", "--json"))
    yield from facts_of_json("cache", usage | {"parts": {}})  # Which parts there are is not promised.
    yield from facts_of_json("doctor", json.loads(printed_by("doctor", "--json")))
    yield from facts_of_json("error", json.loads(printed_by("lint", "--json")))


def task_documents() -> Facts:
    with tempfile.TemporaryDirectory() as folder:
        task = orchestrator.new_task(Path(folder, "op"), backend="ttx", defaults=True).directory
        (task / "task.yaml").write_text(
            "orchestrate: {probe_seconds: 0, compile_check: false, target: emulator}"
        )
        (task / "reference.py").write_text((task / "reference.py").read_text() + ONE_SMALL_CASE)
        manifest = json.loads(wheel_of(task).read("op_ops/manifest.json"))
        yield from facts_of_json("manifest.json", manifest)
        yield from facts_of_json("WA, passed", orchestrator.wa.eval_kernel(task, verify_only=True))
        yield from facts_of_json("WA, no verdict", orchestrator.wa.eval_kernel(task))
        (task / "kernel.py").write_text("import triton")
        yield from facts_of_json("WA, failed", orchestrator.wa.eval_kernel(task, verify_only=True))


def facts_of_json(name: str, value: object, path: str = "") -> Facts:
    if isinstance(value, dict):
        for key, item in value.items():
            yield name, f"has {path}.{key}"
            yield from facts_of_json(name, item, f"{path}.{key}")
    elif isinstance(value, list):
        for item in value:
            yield from facts_of_json(name, item, f"{path}[]")


def printed_by(*words: str) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as out, contextlib.redirect_stderr(io.StringIO()):
        orchestrator.cli.main(words)
    return out.getvalue()


def wheel_of(task: Path) -> zipfile.ZipFile:
    (run,) = orchestrator.build_tasks(task, Options(target="emulator", compile_check=False), wheel=True).runs
    return zipfile.ZipFile(io.BytesIO(Path(run.artifacts["wheel"]).read_bytes()))


SECTIONS = {
    section.__name__: section
    for section in (
        *(python_api, commands, variables, findings, settings, answers),
        *(typed_documents, printed_documents, task_documents),
    )
}


def grouped(facts: Facts) -> dict[str, list[str]]:
    things: dict[str, list[str]] = {}
    for thing, fact in dict.fromkeys(facts):
        things.setdefault(thing, []).append(fact)
    return things


def store_samples(folder: Path, scratch: Path) -> None:
    def neutral(text: str) -> str:
        for real, shown in (
            (scratch, "/home/user"),
            (orchestrator.cache_usage().folder, "/cache"),
            (sys.prefix, "/venv"),
            (CHECKOUT, "/checkout"),
        ):
            text = text.replace(str(real), shown)
        return text

    # A patch keeps the files' modes, and no formatter or test runner takes it for ours.
    def store_tree(tree: Path) -> None:
        command = ["git", "diff", "--no-index", "--no-prefix", "--no-color", "../empty", "."]
        patch = subprocess.run(command, cwd=tree, stdout=subprocess.PIPE, text=True).stdout
        (folder / f"{tree.name}.patch").write_text(neutral(patch))

    (scratch / "empty").mkdir()
    for backend, dtypes in (("ttx", "float16"), ("ascendc", None)):
        task = orchestrator.new_task(
            scratch / backend, backend=backend, dtypes=dtypes, defaults=True
        ).directory
        store_tree(task)
        result = orchestrator.build_and_verify(task, Options(target="emulator", seed=1))
        (folder / f"{backend}.result.json").write_text(neutral(result.to_json()))
    wheel_of(scratch / "ttx").extractall(scratch / "wheel")
    store_tree(scratch / "wheel")

    logs = Path(result.runs[0].artifacts["profile_dir"]).rglob("launches.jsonl")
    log = scratch / "launches.jsonl"
    log.write_text(neutral(max(logs, key=lambda path: path.stat().st_size).read_text()))
    (folder / log.name).write_text(log.read_text())
    (folder / "launches.report.json").write_text(
        neutral(orchestrator.profiling.report_profile(log).to_json())
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", nargs="?", type=Path)
    folder = parser.parse_args().folder
    interface = {name: grouped(section()) for name, section in SECTIONS.items()}
    text = yaml.safe_dump(interface, default_flow_style=False, sort_keys=False, width=1000)
    if folder is None:
        print(text, end="")
        return
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "interface.yaml").write_text(text)
    with tempfile.TemporaryDirectory() as scratch:
        store_samples(folder, Path(scratch).resolve())


if __name__ == "__main__":
    main()
