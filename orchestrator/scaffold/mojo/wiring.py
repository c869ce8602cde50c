"""Writes a backend's files, and wires them in where mojo_opset expects them."""

import ast
import re
from dataclasses import dataclass
from typing import Any

import jinja2

from orchestrator.model.errors import UsageError
from orchestrator.scaffold.mojo.checkout import KERNELS, Checkout, Definition
from orchestrator.scaffold.mojo.edits import Edits
from orchestrator.scaffold.mojo.passes import Pass, parameters_of, weights_of
from orchestrator.scaffold.render import template_directory


@dataclass(frozen=True)
class Backend:
    """A class to add for one contract."""

    contract: Definition
    forward: Pass
    backward: Pass | None
    reference: str
    """`torch`, `torch_npu`, or the module of the user's `Model`."""


class Wiring:
    def __init__(self, checkout: Checkout, op_name: str, edits: Edits) -> None:
        self._checkout, self._op_name, self._edits = checkout, op_name, edits
        self._templates = jinja2.Environment(
            "[[%", "%]]", "[[=", "=]]", "[[#", "#]]",
            loader=jinja2.FileSystemLoader(template_directory("ttx").parent),
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            undefined=jinja2.StrictUndefined,
        )  # fmt: skip
        self._templates.filters["regex_replace"] = lambda text, pattern, new: re.sub(pattern, new, text)

    def add_kernels(self, passes: dict[str, Pass]) -> None:
        """`passes` is keyed by the callable's name, such as `foo_fwd`. A launcher that is there stays."""
        path = self._checkout.kernel_folder / f"{self._op_name}.py"
        missing = {
            stem: each for stem, each in passes.items() if f"def {stem}_impl(" not in self._edits.text(path)
        }
        if missing and self._edits.text(path):
            raise UsageError(
                f"{path} exists, but has no {next(iter(missing))}_impl.",
                "Nothing was changed. Add that launcher, or move the file away.",
            )
        if missing:
            dots = ".." if self._checkout.kernel_folder.name == "a2" else "."
            self._edits.append(path, self._render("kernels", passes=passes, dots=dots))
        for stem, each in passes.items():
            self._export(f"{stem}_impl")
            self._register(stem, each)

    def add_class(self, backend: Backend, stems: list[str]) -> None:
        contract = backend.contract
        path = self._checkout.package / "backends/ttx" / _folder(contract) / contract.path.name
        values = self._values(backend, stems)
        text = self._render("function" if contract.is_function else "operator", **values)
        typing = [
            f"from typing import {name}"
            for name in ("List", "Optional", "Tuple", "Union")
            if f"{name}[" in text
        ]
        launchers = (f"from mojo_opset.backends.ttx.kernels import {stem}" for stem in stems)
        self._edits.add_imports(path, [*typing, "import torch", *launchers, self._import_of(contract)])
        self._edits.append(path, text)

    def add_tests(self, backend: Backend, stems: list[str]) -> None:
        contract, values = backend.contract, self._values(backend, stems)
        switch = "from mojo_opset.tests.utils import auto_switch_platform"
        device = "from mojo_opset.utils.platform import get_torch_device"
        own = []
        if backend.reference not in ("torch", "torch_npu"):
            own.append(f"from {backend.reference} import Model as {contract.name}Reference")
        for folder, template, imports in (
            (f"accuracy/{_folder(contract)}", "accuracy_test", own),
            ("test_ttx_graph", "opcheck_test", ["import os"]),
            ("perf", "performance_test", [switch]),
        ):
            path = self._checkout.package / "tests" / folder / f"test_{contract.path.name}"
            if f"def {values['test_name']}(" not in self._edits.text(path):
                self._edits.add_imports(
                    path, ["import pytest", "import torch", self._import_of(contract), device, *imports]
                )
                self._edits.append(path, self._render(template, **values))

    def _export(self, launcher: str) -> None:
        path = self._checkout.package / KERNELS / "npu" / "__init__.py"
        self._edits.add_imports(path, [f"from .{self._op_name} import {launcher}"])
        lists = [
            each.value
            for each in self._edits.statements(path)
            if isinstance(each, ast.Assign) and ast.unparse(each).startswith("__all__ = [")
        ]
        if not lists or lists[0].lineno == lists[0].end_lineno:
            if f'"{launcher}"' not in self._edits.text(path):
                self._edits.insert_after(path, lists, f'__all__ += ["{launcher}"]', "`__all__` list")
        elif f"'{launcher}'" not in ast.unparse(lists[0]):
            last = (lists[0].end_lineno or 0) - 1
            ends_with_comma = self._edits.text(path).split("\n")[last - 1].rstrip().endswith(",")
            self._edits.insert(path, last if ends_with_comma else lists[0].lineno, f'    "{launcher}",')

    def _register(self, stem: str, each: Pass) -> None:
        path = self._checkout.package / KERNELS / "__init__.py"
        if not re.search(rf"^{stem}_impl = ", self._edits.text(path), re.MULTILINE):
            bindings = (
                s
                for s in self._edits.statements(path)
                if isinstance(s, ast.Assign) and "_get_kernel_impl(" in ast.unparse(s)
            )
            self._edits.insert_after(
                path,
                bindings,
                f'\n{stem}_impl = _get_kernel_impl(ttx_backend_module, "{stem}_impl")',
                "`_get_kernel_impl` lines",
            )
        if re.search(rf"^ +{stem} = {stem}_impl\b", self._edits.text(path), re.MULTILINE):
            return
        modes = [
            s
            for s in self._edits.statements(path)
            if isinstance(s, ast.If) and "MOJO_RUN_MODE" in ast.unparse(s.test)
        ]
        eager, compiled = (
            [s for mode in modes for s in getattr(mode, branch)] for branch in ("orelse", "body")
        )
        self._edits.insert_after(path, eager, f"    {stem} = {stem}_impl", "eager branch")
        self._edits.insert_after(
            path, compiled, self._render("registration", stem=stem, each=each), "COMPILE branch"
        )
        self._edits.add_imports(path, ["from typing import Optional"])

    def _values(self, backend: Backend, stems: list[str]) -> dict[str, Any]:
        contract = backend.contract
        forward, constructor = contract.method("forward"), contract.method("__init__")
        assert forward
        required = len(constructor.args.args) - 1 - len(constructor.args.defaults) if constructor else 0
        needed = list(parameters_of(forward).items())[
            : len(forward.args.args) - 1 - len(forward.args.defaults)
        ]
        is_simple = backend.forward.kind != "unwritten" and not required and not weights_of(contract)
        suffix = "_function" if contract.is_function else ""
        return {
            "backend": backend,
            "stems": stems,
            "core": contract.name,
            "signature": re.sub(r"(?<![\w.])Tensor", "torch.Tensor", ast.unparse(forward.args)),
            "parameters": parameters_of(forward),
            "needed": dict(needed),
            "test_name": f"test_ttx_{self._op_name}{suffix}",
            "has_inputs": is_simple,
        }

    def _import_of(self, contract: Definition) -> str:
        return f"from {self._checkout.module_of(contract)} import {contract.name}"

    def _render(self, template: str, **values: Any) -> str:
        return self._templates.get_template(f"mojo_opset/{template}.jinja").render(
            values, op_name=self._op_name
        )


def _folder(contract: Definition) -> str:
    return "functions" if contract.is_function else "operators"
