"""The `orchestrate` command: arguments in, printing out. The library does the work."""

import argparse
import json
import signal
import sys
from collections.abc import Sequence

from orchestrator import __version__
from orchestrator.cli import doctor, exec, new, run_tasks
from orchestrator.errors import ExitCode, OrchestratorError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="orchestrate",
        description="Scaffold, build, verify and profile Ascend NPU operators, with or without an NPU.",
        epilog="Exit status: 0 ok, 1 the kernel failed, 2 bad usage, 3 no verdict, 130 interrupted.",
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", dest="command", required=True)
    for name, summary, add_arguments, run in (
        ("new", new.HELP, new.add_arguments, new.run),
        *(
            (name, summary, run_tasks.add_arguments, run_tasks.run)
            for name, summary in run_tasks.HELP.items()
        ),
        ("exec", exec.HELP, exec.add_arguments, exec.run),
        ("doctor", doctor.HELP, doctor.add_arguments, doctor.run),
    ):
        # An abbreviation that works today would break when a later option shares its start.
        command = commands.add_parser(name, help=summary, description=summary, allow_abbrev=False)
        add_arguments(command)
        command.set_defaults(run=run)
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    args = build_parser().parse_args(arguments)
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return int(args.run(args))
    except OrchestratorError as error:
        _report(error, as_json=getattr(args, "json", False))
        return error.exit_code
    except KeyboardInterrupt:
        print("orchestrate: interrupted", file=sys.stderr)
        return ExitCode.INTERRUPTED
    except Exception:
        # Python's own status for this is 1, which would blame the kernel.
        sys.excepthook(*sys.exc_info())
        print("orchestrate: this is a fault of the orchestrator, not a verdict.", file=sys.stderr)
        return ExitCode.INFRA_FAIL
    finally:
        signal.signal(signal.SIGTERM, previous)


def _report(error: OrchestratorError, as_json: bool) -> None:
    print(f"orchestrate: error: {error.message}", *filter(None, [error.hint]), sep="\n", file=sys.stderr)
    if as_json:
        print(
            json.dumps(
                {"error": {"message": error.message, "hint": error.hint, "exit_code": error.exit_code}}
            )
        )
