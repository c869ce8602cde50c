"""The `orchestrate` command: arguments in, printing out. The library does the work."""

import argparse
import atexit
import contextlib
import gc
import json
import os
import signal
import sys
from collections.abc import Iterator, Sequence

from orchestrator import __version__
from orchestrator.cli import (
    cache,
    compare,
    doctor,
    exec,
    merge_trace,
    ncu_capture,
    new,
    profile_bench,
    profile_report,
    run_tasks,
    setup,
    tune,
    wa,
)
from orchestrator.cli.parser import Parser
from orchestrator.model.errors import NO_ROOM, ExitCode, OrchestratorError, UsageError
from orchestrator.system.files import write_unless_closed

_OTHER_COMMANDS = {
    "compare": compare,
    "tune": tune,
    "exec": exec,
    "wa": wa,
    "profile-bench": profile_bench,
    "profile-report": profile_report,
    "merge-trace": merge_trace,
    "ncu-capture": ncu_capture,
    "cache": cache,
    "setup": setup,
    "doctor": doctor,
}


def build_parser() -> argparse.ArgumentParser:
    parser = Parser(
        prog="orchestrate",
        description="Scaffold, build, verify and profile Ascend NPU operators, with or without an NPU.",
        epilog="Exit status: 0 ok, 1 the kernel failed, 2 bad usage, 3 no verdict, 130 interrupted.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command", required=True)
    for name, summary, module in (
        ("new", new.HELP, new),
        *((name, summary, run_tasks) for name, summary in run_tasks.HELP.items()),
        *((name, module.HELP, module) for name, module in _OTHER_COMMANDS.items()),
    ):
        # An abbreviation that works today would break when a later option shares its start.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        module.add_arguments(command)
        if name == "build":
            run_tasks.add_delivery_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    if arguments is None:  # We are the program, whose end need not look for garbage.
        atexit.register(gc.freeze)
    words = list(sys.argv[1:] if arguments is None else arguments)
    if words == ["--agent"]:  # What --remote starts on the other host.
        from orchestrator.executors.agent import serve

        serve()
        return ExitCode.OK
    own = words[: words.index("--")] if "--" in words else words
    as_json = words[:1] not in (["exec"], ["wa"]) and (
        "--json" in own or "--format json" in " ".join(own).replace("=", " ")
    )
    try:
        with _stopping_on_signals():
            args = _parse(words)
            return int(args.run(args))
    except OrchestratorError as error:
        return _report(error.message, error.hint, error.exit_code, as_json)
    except KeyboardInterrupt:
        return _report("The command was interrupted.", "", ExitCode.INTERRUPTED, as_json)
    except MemoryError:
        return _report("It ran out of memory.", "Use a smaller input.", ExitCode.INFRA_FAIL, as_json)
    except Exception as error:
        if isinstance(error, OSError) and error.errno in NO_ROOM:
            from orchestrator.system.disk import error_of

            full = error_of(error)
            return _report(full.message, full.hint, full.exit_code, as_json)
        # Python's own status for this is 1, which would blame the kernel.
        sys.excepthook(*sys.exc_info())
        hint = "This is a fault of the orchestrator, not a verdict."
        return _report(f"{type(error).__name__}: {error}", hint, ExitCode.INFRA_FAIL, as_json)


def _parse(words: list[str]) -> argparse.Namespace:
    try:
        return build_parser().parse_args(words)
    except UsageError as error:
        command = next((word for word in words if word in ("new", *run_tasks.HELP, *_OTHER_COMMANDS)), None)
        if command in run_tasks.HELP:
            words.remove(command)
            run_tasks.refuse(command, words, error)
        raise


@contextlib.contextmanager
def _stopping_on_signals() -> Iterator[None]:
    """A closed terminal or a `kill` cleans up as Ctrl-C does, except for what `nohup` ignores."""
    with contextlib.ExitStack() as restore:
        for number in (signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) != signal.SIG_IGN:
                restore.callback(signal.signal, number, signal.signal(number, signal.default_int_handler))
        yield


def _report(message: str, hint: str, exit_code: ExitCode, as_json: bool) -> int:
    from orchestrator.report.text import printable

    document = {"error": {"message": message, "hint": hint, "exit_code": exit_code}}
    for stream, text in (
        (sys.stderr, printable(f"orchestrate: error: {message}\n{hint}".rstrip()) + "\n"),
        (sys.stdout, json.dumps(document) + "\n" if as_json else ""),
    ):
        try:
            write_unless_closed(stream, text)
        except OSError:  # It goes to a full disk. Python would try again as it ends, and change the status.
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    return exit_code
