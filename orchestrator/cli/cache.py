"""`orchestrate cache`."""

import argparse
import json
from dataclasses import asdict

from orchestrator.cli.printing import say
from orchestrator.model.errors import ExitCode

HELP = "show the cache, trim it to its limit, or clear it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", nargs="?", choices=["show", "trim", "clear"], default="show")
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> int:
    from orchestrator.report.text import format_bytes
    from orchestrator.system.cache_upkeep import cache_usage, clear_cache, trim_cache

    usage = {"show": cache_usage, "trim": trim_cache, "clear": clear_cache}[args.action]()
    if args.json:
        say(json.dumps(asdict(usage), indent=2))
        return ExitCode.OK
    say(f"{usage.folder}: {format_bytes(usage.used_bytes)} of {format_bytes(usage.limit_bytes)}")
    for name, size in usage.parts.items():
        remark = "  not counted, and never removed" if name == "tools" else ""
        say(f"  {name:12}{format_bytes(size):>10}{remark}")
    if args.action == "clear" and (usage.parts["workspaces"] or usage.parts["emulator"]):
        say("What running commands are using was kept.")
    return ExitCode.OK
