"""mojo_opset's workflow for a new ttx backend: the contract, a reference, the baselines, then the files."""

import ast
import os
import re
from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError, os_error_as
from orchestrator.scaffold.mojo.checkout import Checkout, Definition, classes_in
from orchestrator.scaffold.mojo.edits import Edits
from orchestrator.scaffold.mojo.passes import TENSOR, Pass, parameters_of, recognise, weights_of
from orchestrator.scaffold.mojo.wiring import Backend, Wiring
from orchestrator.system.files import decode_text, user_path


@dataclass(frozen=True)
class MojoChange:
    """Paths are relative to the checkout."""

    contracts: list[str]
    references: list[str]
    baselines: list[str]
    nearest_kernels: list[str]
    kinds: dict[str, str]
    """For each launcher that is added: `elementwise`, `reduction`, `matmul`, `attention` or `unwritten`."""
    files: list[Path]
    diff: str


def add_to_mojo_opset(
    checkout: str | os.PathLike[str],
    op_name: str,
    *,
    reference: str | os.PathLike[str] | None = None,
    dry_run: bool = False,
) -> MojoChange:
    """Completely or not at all. `reference` is a file with a `Model`, for a contract that has no other."""
    if not re.fullmatch(r"[a-z](_?[a-z0-9])*", op_name):
        raise UsageError(
            f"{op_name!r} is not a name for mojo_opset.",
            "Use lower case and underscores, as in my_op for MojoMyOp.",
        )
    with os_error_as(InfraError, "Cannot use", hint="Nothing was changed."):
        return _add(
            Checkout(user_path(Path(checkout))),
            op_name,
            user_path(Path(reference)) if reference else None,
            dry_run,
        )


def _add(checkout: Checkout, op_name: str, users_reference: Path | None, dry_run: bool) -> MojoChange:
    root, contracts = checkout.package.parent, checkout.contracts(op_name)
    edits, passes, references = Edits(root), dict[str, Pass](), []
    wiring, backends = Wiring(checkout, op_name, edits), []

    def described(definition: Definition) -> str:
        return f"{definition.name} ({os.path.relpath(definition.path, root)}:{definition.node.lineno})"

    for contract in contracts:
        source, semantics = _reference(checkout, contract, users_reference)
        references.append(f"{source}: {described(semantics)}")
        if existing := checkout.backend(contract, "ttx"):
            if not existing.runs_on_npu():
                raise UsageError(
                    f"{described(existing)} exists, but not for the NPU.",
                    "Nothing was changed. Write an NPU launcher for what it calls, "
                    'and add "npu" to its platforms.',
                )
            continue
        if source == "user":
            source = f"mojo_opset.tests.{op_name}_reference"
            copy = checkout.package / "tests" / f"{op_name}_reference.py"
            if not edits.text(copy):
                edits.append(copy, decode_text(semantics.path.read_bytes()))
        backend = _backend(contract, semantics, source)
        # An operator and its function share a forward launcher only if they agree on it.
        is_shared = passes.get(f"{op_name}_fwd", backend.forward) == backend.forward and (
            not contract.is_function or len(contracts) == 1 or bool(passes)
        )
        stems = [f"{op_name}_fwd" if is_shared else f"{op_name}_train_fwd"]
        if contract.is_function:
            stems.append(f"{op_name}_bwd")
        passes |= dict(zip(stems, filter(None, [backend.forward, backend.backward]), strict=True))
        backends.append((backend, stems))
    wiring.add_kernels(passes)
    for backend, stems in backends:
        wiring.add_class(backend, stems)
        wiring.add_tests(backend, stems)
    edits.check()
    baselines = [
        found
        for contract in contracts
        for name in ("ttx", "torch_npu")
        if (found := checkout.backend(contract, name))
    ]
    change = MojoChange(
        contracts=list(map(described, contracts)),
        references=references,
        baselines=list(map(described, baselines)),
        nearest_kernels=[
            path.relative_to(root).as_posix() for path in checkout.nearest_kernels(op_name, contracts[0])
        ],
        kinds={f"{stem}_impl": each.kind for stem, each in passes.items()},
        files=edits.changed(),
        diff=edits.diff(),
    )
    if not dry_run:
        edits.apply()
    return change


def _reference(checkout: Checkout, contract: Definition, users: Path | None) -> tuple[str, Definition]:
    needed = ["forward", "backward"] if contract.is_function else ["forward"]
    if undeclared := [name for name in needed if contract.method(name) is None]:
        raise UsageError(
            f"The core contract is incomplete: {contract.name} has no {undeclared[0]}().",
            "Declare it there first.",
        )
    native = checkout.backend(contract, "torch_npu")
    for source, definition in (("torch", contract), ("torch_npu", native)):
        if definition and all(map(definition.implements, needed)):
            return source, definition
    if users is None:
        raise UsageError(
            f"A trusted reference is missing: {contract.name} does not implement {' and '.join(needed)} in "
            "torch, and has no torch_npu backend.",
            "Implement it there, or give --reference FILE, whose class Model does.",
        )
    classes = classes_in(users) if users.is_file() else []
    model = next((each for each in classes if each.name == "Model"), None)
    if model is None or not model.implements("forward"):
        raise UsageError(
            f"{users} is not a file with a class Model that implements forward().", "Check --reference."
        )
    return "user", model


def _backend(contract: Definition, semantics: Definition, source: str) -> Backend:
    declared, written = contract.method("forward"), semantics.method("forward")
    assert declared
    assert written
    parameters = parameters_of(declared)
    # A user's reference may name its parameters otherwise, and then says nothing about the contract's.
    is_readable = list(parameters_of(written)) == list(parameters)
    forward = recognise(written if is_readable else declared, parameters, weights_of(contract))
    return Backend(
        contract, forward, _backward(contract, parameters) if contract.is_function else None, source
    )


def _backward(contract: Definition, of_forward: dict[str, str]) -> Pass:
    """Its launcher takes the gradients, then the tensors that forward was given."""
    method, text = contract.method("backward"), ast.unparse(contract.node)
    assert method
    tensors = [name for name, kind in of_forward.items() if kind == TENSOR]
    parameters = parameters_of(method) | dict.fromkeys(tensors, TENSOR)
    names = ", ".join(tensors)
    saves_them = f"save_for_backward({names})" in text and re.search(
        rf"\(?{names},?\)? = ctx.saved_tensors", text
    )
    found = recognise(method, parameters, [])
    is_known = saves_them and found.kind == "elementwise" and len(of_forward) == 1
    return found if is_known else Pass("unwritten", parameters, list(parameters))
