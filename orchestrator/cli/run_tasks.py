"""The commands that take tasks, which differ only in how far they go."""

import argparse
import contextlib
import sys
from collections.abc import Callable
from typing import NoReturn

from orchestrator.cli.parser import Parser
from orchestrator.cli.printing import print_document, warn
from orchestrator.cli.target_options import (
    add_build_options,
    add_remote_options,
    add_start_option,
    add_target_options,
    options_of,
)
from orchestrator.model.errors import OrchestratorError
from orchestrator.model.options import ACCURACY_RULES, Options

HELP = {
    "lint": "check a task's contract, without building or running it",
    "build": "build a task for each arch; no device is needed",
    "verify": "build what has changed, then compare ModelNew with the reference",
    "build-and-verify": "the main job: lint, build, verify, profile and report",
    "accept": "the main job, then the acceptance checklist: opcheck, and times against the baselines",
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "tasks", metavar="TASK", nargs="+", help="a folder with kernel.py and reference.py, or a WA batch"
    )
    add_run_options(parser, default_out="TASK/.orchestrate")
    parser.add_argument("--watch", action="store_true", help="run again whenever a file of the task is saved")


def add_run_options(parser: argparse.ArgumentParser, default_out: str) -> None:
    parser.add_argument("--arch", metavar="LIST", help="chips or dav-NNNN values, separated by commas")
    add_target_options(parser)
    parser.add_argument("--out", metavar="DIR", help=f"where results go (default: {default_out})")
    parser.add_argument("--json", action="store_true", help="print the result as one JSON document")
    parser.add_argument("--seed", type=int, help="replay a run's inputs (default: a fresh seed)")
    parser.add_argument("--timeout", metavar="SECONDS", type=float, help="limit for each case")
    parser.add_argument("--strict", action="store_true", default=None, help="warnings fail the run")
    parser.add_argument(
        "--accuracy", choices=ACCURACY_RULES, help="`wa` judges by WA's rule, to predict its verdict"
    )
    parser.add_argument(
        "--pinned", metavar="REV", help="fail if a file that is not editable differs from this git revision"
    )
    add_start_option(parser)
    add_build_options(parser)
    add_remote_options(parser)
    parser.add_argument("--ray", metavar="ADDRESS", help="run on a Ray cluster; `local` starts a private one")
    parser.add_argument("--kernel", metavar="FILE", help="the file that defines ModelNew, if not kernel.py")
    parser.add_argument("--ref", metavar="FILE", help="the file that defines Model, if not reference.py")


def add_delivery_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--wheel", action="store_true", help="pack a wheel for each --npu-arch; needs --target"
    )
    parser.add_argument("--in-place", action="store_true", help="also put the library in ascendc_op/build/")


def refuse(command: str, words: list[str], error: OrchestratorError) -> NoReturn:
    """Arguments that cannot be parsed."""
    parser = Parser()
    add_arguments(parser)
    args, tasks = parser.what_can_be_read(words)
    args.tasks = tasks
    args.wheel = command == "build" and bool(tasks) and "--wheel" in words
    with _nothing_outdated_after_an_error(args):
        raise error


def _nothing_outdated_after_an_error(args: argparse.Namespace) -> contextlib.AbstractContextManager[None]:
    from orchestrator.api.old_results import nothing_outdated_after_an_error

    wheel = getattr(args, "wheel", False)
    return nothing_outdated_after_an_error(args.tasks, args.out, args.kernel, args.ref, wheel=wheel)


def run(args: argparse.Namespace) -> int:
    with _nothing_outdated_after_an_error(args):
        options = options_of(args)
    return _watch(args, options) if args.watch else _run_once(args, options)


def _run_once(args: argparse.Namespace, options: Options) -> int:
    from orchestrator.api import tasks
    from orchestrator.model.results import Result
    from orchestrator.report import github
    from orchestrator.report.progress import TerminalProgress
    from orchestrator.report.terminal import print_summary

    jobs: dict[str, Callable[..., Result]] = {
        "lint": tasks.lint_tasks,
        "build": tasks.build_tasks,
        "verify": tasks.verify_tasks,
        "build-and-verify": tasks.build_and_verify,
        "accept": tasks.accept_tasks,
    }
    delivery = {"wheel": args.wheel, "in_place": args.in_place} if args.command == "build" else {}
    log = sys.stderr if args.json else sys.stdout
    with github.as_plain_text(log):
        with TerminalProgress(sys.stderr) as progress:
            result = jobs[args.command](args.tasks, options, listener=progress, **delivery)
        if args.json:
            print_document(result.to_json())
        else:
            print_summary(result, sys.stdout)
    if github.is_in_actions():
        github.annotate(result, log)
        try:
            github.append_summary(result)
        except OSError as error:
            warn(f"Cannot write the job's summary to {error.filename}: {error.strerror}.")
    return result.exit_code


def _watch(args: argparse.Namespace, options: Options) -> NoReturn:
    from orchestrator.api.watch import saves

    changes = saves(args.tasks, options)
    with _nothing_outdated_after_an_error(args):
        next(changes)
    _run_once(args, options)
    while True:
        print("Watching for changes. Ctrl-C stops.", file=sys.stderr, flush=True)
        next(changes)
        try:
            _run_once(args, options)
        except OrchestratorError as error:
            warn(f"{error.message}\n{error.hint}".rstrip())
