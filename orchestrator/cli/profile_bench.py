"""`orchestrate profile-bench`."""

import argparse
import sys

from orchestrator.cli.printing import print_document
from orchestrator.cli.target_options import (
    add_build_options,
    add_remote_options,
    add_start_option,
    add_target_options,
    options_of,
)
from orchestrator.model.options import BENCH_MODES

HELP = "profile one case of a bench file, keep the profile, and summarise it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--bench-file", metavar="FILE", required=True, help="defines the cases, and how to call the operator")
    add(
        "--operator-file",
        metavar="FILE",
        required=True,
        help="the operator; a task's kernel.py is built first",
    )
    add("--case-id", metavar="ID", help="needed if there are several cases")
    add("--bench-mode", choices=BENCH_MODES, help="default: the file's `# bench-mode:`, else the first")
    add("--target-op", metavar="NAME", help="an operator type or a kernel's name")
    add("--arch", metavar="CHIP", help="the chip to emulate")
    add_target_options(parser)
    add("--out", metavar="DIR", help="where the profile goes (default: .orchestrate beside the operator)")
    add("--json", action="store_true", help="print the result as one JSON document")
    add("--seed", type=int, help="for cases that have none (default: 0)")
    add("--timeout", metavar="SECONDS", type=float, help="limit for the case")
    add("--strict", action="store_true", default=None, help="warnings fail the run")
    add_start_option(parser)
    add_build_options(parser)
    add_remote_options(parser)


def run(args: argparse.Namespace) -> int:
    from orchestrator.api.commands import profile_bench
    from orchestrator.report.bench import render_bench
    from orchestrator.report.progress import TerminalProgress
    from orchestrator.report.terminal import print_findings

    options = options_of(args)
    with TerminalProgress(sys.stderr) as progress:
        result = profile_bench(
            args.bench_file,
            args.operator_file,
            options,
            case_id=args.case_id,
            mode=args.bench_mode,
            target_op=args.target_op,
            listener=progress,
        )
    print_findings(result.findings, sys.stderr)
    print_document(result.to_json() if args.json else render_bench(result))
    return result.exit_code
