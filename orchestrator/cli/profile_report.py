"""`orchestrate profile-report`."""

import argparse

from orchestrator.cli.printing import print_document
from orchestrator.model.errors import ExitCode

HELP = "summarise a recorded profile, and say what bounds an operator"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    where = parser.add_mutually_exclusive_group(required=True)
    where.add_argument(
        "path", metavar="PATH", nargs="?", help="a profiler's folder, a parent of one, or one file"
    )
    where.add_argument("--profile-dir", metavar="PATH", help="the same, as an option")
    add("--target-op", metavar="NAME", help="an operator type or a kernel's name (default: the costliest)")
    add("--format", choices=("markdown", "json", "html"), default="markdown")
    add("--top", metavar="N", type=int, default=5, help="rows in each table (default: 5)")
    add("--run", dest="which", metavar="RUN", help="of several runs or ranks: a name, a number, or `all`")
    add("--device", metavar="N", type=int, help="of several devices in one run")
    add("--baseline", metavar="PATH", help="another profile to compare with")
    add("--baseline-run", metavar="RUN", help="as --run, for the baseline")
    add("--block", metavar="N", type=int, help="only print this block of a visualize_data.bin, from 0")


def run(args: argparse.Namespace) -> int:
    from orchestrator import profiling
    from orchestrator.report.profile import render_profile
    from orchestrator.report.text import printable

    path = args.profile_dir if args.path is None else args.path
    if args.block is not None:
        print_document(printable(profiling.read_block(path, args.block)) + "\n")
        return ExitCode.OK
    report = profiling.report_profile(
        path,
        target_op=args.target_op,
        top=args.top,
        run=args.which,
        device=args.device,
        baseline=args.baseline,
        baseline_run=args.baseline_run,
        timeline=args.format == "html",
    )
    print_document(render_profile(report, args.format))
    return ExitCode.OK
