"""`orchestrate setup`."""

import argparse
import sys

from orchestrator.cli.printing import say
from orchestrator.model.errors import ExitCode

HELP = "install Ascend's Triton compiler, or offer this version's templates to `copier update`"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("tool", choices=["triton-ascend", "templates"])
    parser.add_argument("--python", metavar="PATH", help="a Python 3.10 or 3.11, if none is on PATH")


def run(args: argparse.Namespace) -> int:
    if args.tool == "templates":
        from orchestrator.scaffold.origin import template_origin

        say("`copier update` finds the templates in {}, at {}.".format(*template_origin()))
        return ExitCode.OK
    from orchestrator.targets.triton_ascend import VERSION, setup_triton_ascend

    installed = setup_triton_ascend(args.python, lambda text: print(text, file=sys.stderr))
    say(f"{VERSION} is in {installed.folder}, and runs under {installed.python}.")
    return ExitCode.OK
