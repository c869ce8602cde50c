"""`orchestrate doctor`."""

import argparse
import json
from dataclasses import asdict

from orchestrator.cli.printing import say
from orchestrator.model.errors import ExitCode

HELP = "say what each target found, what it lacks and how to get it"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print one JSON document")


def run(args: argparse.Namespace) -> int:
    from orchestrator.api.doctor import diagnose

    diagnosis = diagnose()
    if args.json:
        say(json.dumps(asdict(diagnosis), indent=2))
    else:
        for target in diagnosis.targets:
            say(f"{target.name}: {'ready' if target.ready else 'not ready'}")
            for check in target.checks:
                say(f"  {check.status:9}{check.name:14}{check.detail}")
                if check.hint:
                    say(f"  {'':23}{check.hint}")
            say()
        say(f"--target auto takes {diagnosis.auto_target} ({diagnosis.auto_reason}).")
    return ExitCode.OK if diagnosis.ready else ExitCode.INFRA_FAIL
