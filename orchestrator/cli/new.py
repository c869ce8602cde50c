"""`orchestrate new`: scaffold a task."""

import argparse
import shlex
from collections.abc import Sequence
from pathlib import Path

from orchestrator.cli.printing import say, warn
from orchestrator.model.errors import ExitCode, UsageError

HELP = "scaffold an operator that builds and passes as generated"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("directory", metavar="DIR", type=Path, nargs="?", help="folder of the new task")
    parser.add_argument("--backend", help="ascendc (default), or ttx for Triton")
    parser.add_argument(
        "--op-name", metavar="NAME", help="as in torch.ops.npu.NAME or ttx.NAME (default: my_op)"
    )
    parser.add_argument("--kind", metavar="K", help="elementwise (default), reduction, matmul or attention")
    parser.add_argument("--inputs", metavar="N", type=int, help="elementwise inputs, 1 to 8 (default: 2)")
    parser.add_argument("--dtypes", metavar="LIST", help="any of float32,float16,bfloat16 (default: all)")
    parser.add_argument("--arch", metavar="LIST", help="chips, separated by commas (default: ascend910b3)")
    parser.add_argument(
        "--orchestrator-url", metavar="URL", help="the git URL that its workflow installs us from"
    )
    parser.add_argument("--defaults", action="store_true", help="take the default for every answer not given")
    parser.add_argument("--overwrite", action="store_true", help="replace existing files without asking")
    into = parser.add_argument_group("instead of DIR, a ttx backend in mojo_opset")
    into.add_argument(
        "--into", metavar="CHECKOUT", type=Path, help="a checkout that has the operator's contract"
    )
    into.add_argument("--reference", metavar="FILE", help="defines Model, if the checkout has no reference")
    into.add_argument("--diff", "--dry-run", action="store_true", help="only show what would change")


def run(args: argparse.Namespace) -> int:
    from orchestrator.scaffold.new import has_terminal, new_task

    if args.into:
        return _add_to_checkout(args)
    if args.directory is None or args.reference or args.diff:
        raise UsageError(
            "Give either a folder for the task, or --into CHECKOUT.", "--reference and --diff go with --into."
        )
    task = new_task(
        args.directory,
        backend=args.backend or "ascendc",
        op_name=args.op_name,
        kind=args.kind,
        dtypes=args.dtypes,
        arch=args.arch,
        inputs=args.inputs,
        orchestrator_url=args.orchestrator_url,
        defaults=args.defaults,
        overwrite=args.overwrite,
        confirm_overwrite=_ask_to_overwrite if has_terminal() else None,
    )
    say(f"Wrote to {task.directory}:" if task.files else f"{task.directory} already holds this task.")
    for file in task.files:
        say(f"  {file}")
    for warning in task.warnings:
        warn(warning)
    say("\nThe places to change are marked EDIT. Next:")
    say(f"  orchestrate build-and-verify {shlex.quote(str(task.directory))}")
    return ExitCode.OK


def _add_to_checkout(args: argparse.Namespace) -> int:
    from orchestrator.scaffold.mojo.workflow import add_to_mojo_opset

    for_a_task = (args.directory, args.kind, args.inputs, args.dtypes, args.arch)
    if args.backend not in (None, "ttx") or not args.op_name or any(for_a_task):
        raise UsageError(
            "--into takes --backend ttx and --op-name.",
            "It reads the kind and the inputs from the contract, and needs no DIR.",
        )
    change = add_to_mojo_opset(args.into, args.op_name, reference=args.reference, dry_run=args.diff)
    kinds = [f"{name}: {kind}" for name, kind in change.kinds.items()]
    for label, lines in (
        ("contract", change.contracts),
        ("reference", change.references),
        ("baselines", change.baselines or ["none: there is no ttx or torch_npu backend"]),
        ("nearest", change.nearest_kernels),
        ("kernels", kinds),
        (
            "would write" if args.diff else "wrote",
            list(map(str, change.files)) or ["nothing: the ttx backend is there already"],
        ),
    ):
        for number, line in enumerate(lines):
            say(f"{'' if number else label:13}{line}")
    if args.diff:
        say(f"\n{change.diff}".removesuffix("\n"))
    elif "unwritten" in change.kinds.values():
        say(
            "\nThe contract is beyond the four kinds. "
            "Its launcher raises until you write the places marked EDIT."
        )
    return ExitCode.OK


def _ask_to_overwrite(files: Sequence[Path]) -> bool:
    print("These files exist and differ:", *files, sep="\n  ")
    try:
        return input("Overwrite them? [y/N] ").strip().lower() in ("y", "yes")
    except EOFError:
        return False
