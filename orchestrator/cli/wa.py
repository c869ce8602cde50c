"""`orchestrate wa`."""

import argparse
import shutil
import sys
from pathlib import Path

from orchestrator.cli.target_options import add_remote_options, add_start_option, options_of
from orchestrator.model.options import TARGETS
from orchestrator.system.files import is_file

HELP = "run a script of AKG's workspace_autoresearch, or its agent, with our build and our verdict"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", choices=TARGETS, help="default: the NPU if there is one, else the emulator"
    )
    parser.add_argument(
        "--arch", metavar="CHIP", help="the chip that WA finds on the emulator (default: ascend910b3)"
    )
    parser.add_argument(
        "--estimate", action="store_true", help="run rounds on the emulator's estimates, with no card"
    )
    add_start_option(parser)
    parser.add_argument("--pinned", metavar="REV", help="default: the task's baseline commit")
    parser.add_argument("--dsl", choices=["ascendc", "triton_ascend"], help="default: as in WA's config.yaml")
    add_remote_options(parser)
    parser.add_argument(
        "script",
        metavar="SCRIPT",
        help="such as scripts/batch/verify.py, or a command, such as your agent or a shell",
    )
    parser.add_argument("words", metavar="ARGS", nargs=argparse.REMAINDER)


def run(args: argparse.Namespace) -> int:
    from orchestrator.report.progress import TerminalProgress
    from orchestrator.wa import run_agent, run_script

    options, listener = options_of(args), TerminalProgress(sys.stderr)
    is_plain_file = is_file(Path(args.script)) and not shutil.which(args.script)
    if args.script.endswith(".py") or is_plain_file:
        return run_script(
            args.script, args.words, options, dsl=args.dsl, estimate=args.estimate, listener=listener
        )
    command = [args.script, *args.words]
    return run_agent(command, options, dsl=args.dsl, estimate=args.estimate, listener=listener)
