"""`orchestrate new`: scaffold a task."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from orchestrator.cli.printing import say
from orchestrator.errors import ExitCode

HELP = "scaffold an operator that builds and passes as generated"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, help="folder of the new task")
    parser.add_argument("--backend", default="ascendc", help="kernel language (default: ascendc)")
    parser.add_argument("--op-name", metavar="NAME", help="as in torch.ops.npu.NAME (default: my_op)")
    parser.add_argument("--kind", metavar="K", help="elementwise (default), or reduction over the last axis")
    parser.add_argument("--inputs", metavar="N", type=int, help="elementwise inputs, 1 to 8 (default: 2)")
    parser.add_argument("--dtypes", metavar="LIST", help="any of float32,float16,bfloat16 (default: all)")
    parser.add_argument("--arch", metavar="LIST", help="chips, separated by commas (default: ascend910b3)")
    parser.add_argument("--defaults", action="store_true", help="take the default for every answer not given")
    parser.add_argument("--overwrite", action="store_true", help="replace existing files without asking")


def run(args: argparse.Namespace) -> int:
    from orchestrator.scaffold.new import has_terminal, new_task

    task = new_task(
        args.directory,
        backend=args.backend,
        op_name=args.op_name,
        kind=args.kind,
        dtypes=args.dtypes,
        arch=args.arch,
        inputs=args.inputs,
        defaults=args.defaults,
        overwrite=args.overwrite,
        confirm_overwrite=_ask_to_overwrite if has_terminal() else None,
    )
    say(f"Wrote to {task.directory}:" if task.files else f"{task.directory} already holds this task.")
    for file in task.files:
        say(f"  {file}")
    say("\nThe places to change are marked EDIT. Next:")
    say(f"  orchestrate build-and-verify {shlex.quote(str(task.directory))}")
    return ExitCode.OK


def _ask_to_overwrite(files: Sequence[Path]) -> bool:
    print("These files exist and differ:", *files, sep="\n  ")
    try:
        return input("Overwrite them? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False
