"""`orchestrate compare`"""

import argparse
import sys

from orchestrator.cli.printing import print_document
from orchestrator.cli.run_tasks import add_run_options
from orchestrator.cli.target_options import options_of

HELP = "say which of two tasks or results is faster in each case, and why"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("a", metavar="A", help="a task, a result.json, or the folder that holds one")
    parser.add_argument("b", metavar="B", help="another")
    add_run_options(parser, default_out="the cache")


def run(args: argparse.Namespace) -> int:
    from orchestrator.api.comparing import compare_versions
    from orchestrator.report.comparison import print_comparison
    from orchestrator.report.progress import TerminalProgress

    with TerminalProgress(sys.stderr) as progress:
        comparison = compare_versions(args.a, args.b, options_of(args), listener=progress)
    if args.json:
        print_document(comparison.to_json())
    else:
        print_comparison(comparison, sys.stdout)
    return comparison.exit_code
