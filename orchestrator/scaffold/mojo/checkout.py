"""What a checkout already has for an operator, read from its syntax trees."""

import ast
import difflib
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from orchestrator.model.errors import UsageError

KERNELS = Path("backends/ttx/kernels")
_MOST_NEIGHBOURS = 3


@dataclass(frozen=True)
class Definition:
    """A class."""

    path: Path
    node: ast.ClassDef

    @property
    def name(self) -> str:
        return self.node.name

    @property
    def bases(self) -> set[str]:
        return set(map(ast.unparse, self.node.bases))

    @property
    def is_function(self) -> bool:
        return "MojoFunction" in self.bases

    def method(self, name: str) -> ast.FunctionDef | None:
        return next(
            (each for each in self.node.body if isinstance(each, ast.FunctionDef) and each.name == name), None
        )

    def implements(self, name: str) -> bool:
        method = self.method(name)
        placeholders = (ast.Pass, ast.Raise, ast.Expr)
        return method is not None and not all(isinstance(each, placeholders) for each in method.body)

    def runs_on_npu(self) -> bool:
        lists = (each for each in self.node.body if isinstance(each, ast.Assign))
        return all(
            "npu" in ast.unparse(each.value)
            for each in lists
            if ast.unparse(each.targets[0]) == "supported_platforms_list"
        )


class Checkout:
    def __init__(self, folder: Path) -> None:
        candidates = (folder / "mojo_opset", folder)
        package = next((each for each in candidates if (each / KERNELS / "npu/__init__.py").is_file()), None)
        if package is None:
            raise UsageError(
                f"{folder} is not a checkout of mojo_opset: it has no {KERNELS}/npu.",
                "Give --into the folder that you cloned.",
            )
        self.package = package
        later = package / KERNELS / "npu" / "a2"
        self.kernel_folder = later if later.is_dir() else later.parent

    def contracts(self, op_name: str) -> list[Definition]:
        """An operator, a function with a backward, or both."""
        classes = self._classes("core", "experimental")
        cores = [each for each in classes if each.bases & {"MojoOperator", "MojoFunction"}]
        wanted = op_name.replace("_", "").lower()
        found = [each for each in cores if _stem(each.name).lower() == wanted]
        if not found:
            stem = "".join(word[:1].upper() + word[1:] for word in op_name.split("_"))
            near = difflib.get_close_matches(f"Mojo{stem}", [each.name for each in cores], cutoff=0.75)
            hint = "Define its semantics there first, and export it."
            raise UsageError(
                f"The core contract is missing: there is no Mojo{stem}(MojoOperator) or "
                f"Mojo{stem}Function(MojoFunction) under core/ or experimental/.",
                f"{hint} Or did you mean {', '.join(near)}?" if near else hint,
            )
        return sorted(found, key=lambda each: each.is_function)

    def backend(self, contract: Definition, name: str) -> Definition | None:
        classes = self._classes(f"backends/{name}")
        return next((each for each in classes if contract.name in each.bases), None)

    def module_of(self, definition: Definition) -> str:
        """The package that exports it, or else its own module."""
        parts = definition.path.relative_to(self.package).with_suffix("").parts
        exports = self.package / parts[0] / "__init__.py"
        is_exported = exports.is_file() and re.search(
            rf"import {definition.name}\b", exports.read_text(encoding="utf-8")
        )
        return ".".join(["mojo_opset", *(parts[:1] if is_exported else parts)])

    def nearest_kernels(self, op_name: str, contract: Definition) -> list[Path]:
        """Those that its family uses come first, then those of a similar name."""
        family = self.package / "backends/ttx" / contract.path.parent.name / contract.path.name
        used = family.read_text(encoding="utf-8") if family.is_file() else ""

        def nearness(path: Path) -> tuple[bool, float]:
            return f"import {path.stem}" in used, difflib.SequenceMatcher(None, op_name, path.stem).ratio()

        others = (path for path in self.kernel_folder.glob("[!_]*.py") if path.stem not in (op_name, "utils"))
        return sorted(sorted(others), key=nearness, reverse=True)[:_MOST_NEIGHBOURS]

    def _classes(self, *folders: str) -> Iterator[Definition]:
        for path in (path for folder in folders for path in sorted((self.package / folder).rglob("*.py"))):
            if "kernels" not in path.relative_to(self.package).parts:
                yield from classes_in(path)


def classes_in(path: Path) -> list[Definition]:
    try:
        statements = ast.parse(path.read_bytes()).body
    except (SyntaxError, ValueError) as error:
        raise UsageError(f"{path} is not valid Python: {error}.", "Correct it first.") from error
    return [Definition(path, node) for node in statements if isinstance(node, ast.ClassDef)]


def _stem(class_name: str) -> str:
    return class_name.removeprefix("Mojo").removesuffix("Function")
