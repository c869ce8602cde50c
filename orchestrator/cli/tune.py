"""`orchestrate tune`"""

import argparse
import sys

from orchestrator.cli.printing import print_document
from orchestrator.cli.run_tasks import add_run_options
from orchestrator.cli.target_options import options_of
from orchestrator.model.errors import UsageError
from orchestrator.model.limits import MOST_COMBINATIONS

HELP = "verify and time a task with each combination of its constants' values"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("task", metavar="TASK", help="a folder with kernel.py and reference.py")
    parser.add_argument(
        "--sweep",
        metavar="[FILE:[LINE:]]NAME=V1,V2",
        action="append",
        required=True,
        help="a constant of the task's sources, and the values to try; may be repeated",
    )
    parser.add_argument("--apply", action="store_true", help="write the best values into the task")
    parser.add_argument(
        "--max-combinations",
        metavar="N",
        type=int,
        default=MOST_COMBINATIONS,
        help="refuse a larger sweep (default: %(default)s)",
    )
    add_run_options(parser, default_out="the cache")


def run(args: argparse.Namespace) -> int:
    from orchestrator.api.tuning import tune_task
    from orchestrator.model.tuning import TuningInterrupted
    from orchestrator.report.progress import TerminalProgress
    from orchestrator.report.tuning import print_tuning

    try:
        with TerminalProgress(sys.stderr) as progress:
            tuning = tune_task(
                args.task,
                _sweeps(args.sweep),
                options_of(args),
                apply=args.apply,
                max_combinations=args.max_combinations,
                listener=progress,
            )
    except TuningInterrupted as interruption:
        tuning = interruption.tuning
    if args.json:
        print_document(tuning.to_json())
    else:
        print_tuning(tuning, sys.stdout)
    return tuning.exit_code


def _sweeps(words: list[str]) -> dict[str, list[str]]:
    sweeps = {}
    for word in words:
        name, equals, values = (part.strip() for part in word.partition("="))
        if not equals:
            raise UsageError(f"--sweep {word} has no values.", "Write --sweep NAME=V1,V2.")
        if name in sweeps:
            raise UsageError(f"{name} is swept twice.", "Give all its values in one --sweep.")
        sweeps[name] = values.split(",")
    return sweeps
