"""`orchestrate exec`."""

import argparse
import sys

from orchestrator.cli.target_options import (
    add_cann_option,
    add_remote_options,
    add_start_option,
    add_target_options,
    options_of,
)

HELP = "run a command, such as pytest or a project's own script, in a target's environment"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.usage = "%(prog)s [options] -- COMMAND..."
    parser.add_argument("--arch", metavar="CHIP", help="the chip to emulate (default: ascend910b3)")
    add_target_options(parser)
    add_cann_option(parser)
    add_remote_options(parser)
    parser.add_argument("--strict", action="store_true", default=None, help="warnings fail the run")
    parser.add_argument(
        "--profile", metavar="DIR", help="keep a profile of its launches there, for profile-report"
    )
    add_start_option(parser)
    parser.add_argument("words", metavar="COMMAND", nargs=argparse.REMAINDER)


def run(args: argparse.Namespace) -> int:
    from orchestrator.api.commands import execute_command
    from orchestrator.report.progress import TerminalProgress
    from orchestrator.report.terminal import print_findings

    execution = execute_command(
        args.words[1:] if args.words[:1] == ["--"] else args.words,
        options_of(args),
        listener=TerminalProgress(sys.stderr),
        profile=args.profile,
    )
    if execution.profile:
        from orchestrator.report.command_profile import print_command_profile

        print_command_profile(execution.profile, sys.stderr)
    print_findings(execution.findings, sys.stderr)
    return execution.exit_code
