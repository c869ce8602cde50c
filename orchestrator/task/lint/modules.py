"""A task's Python files as syntax trees, in which a name can be traced to what it stands for."""

import ast
import warnings
from collections.abc import Iterator
from pathlib import Path

from orchestrator.model.findings import Finding
from orchestrator.model.limits import LARGEST_CODE
from orchestrator.system.files import require_within
from orchestrator.task.model import Task

_MOST_STEPS = 8


class Module:
    def __init__(self, path: Path, file: str, tree: ast.Module) -> None:
        self.path = path
        self.file = file
        # What runs only when the file is a script, such as a self-test, is no part of the contract.
        self.body = [statement for statement in tree.body if not _is_main_guard(statement)]
        self.nodes = [node for statement in self.body for node in ast.walk(statement)]
        self.imports: dict[str, str] = {}
        self._values: dict[str, list[ast.expr]] = {}
        for node in self.nodes:
            if isinstance(node, ast.Import):
                for alias in node.names:
                    self.imports[alias.asname or alias.name] = alias.name
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    self.imports[alias.asname or alias.name] = f"{node.module or ''}.{alias.name}".lstrip(".")
            elif isinstance(node, ast.Assign | ast.AnnAssign) and node.value is not None:
                for target in node.targets if isinstance(node, ast.Assign) else [node.target]:
                    self._values.setdefault(ast.unparse(target), []).append(node.value)
            elif isinstance(node, ast.FunctionDef):
                self._note_function(node)

    def _note_function(self, function: ast.FunctionDef) -> None:
        returned = (node.value for node in ast.walk(function) if isinstance(node, ast.Return) and node.value)
        self._values.setdefault(f"{function.name}()", []).extend(returned)
        parameters = [*function.args.posonlyargs, *function.args.args]
        for parameter, default in zip(reversed(parameters), reversed(function.args.defaults), strict=False):
            if ast.unparse(default) != "None":
                self._values.setdefault(parameter.arg, []).append(default)

    def calls(self) -> Iterator[tuple[ast.Call, str]]:
        return ((node, self.name_of(node.func)) for node in self.nodes if isinstance(node, ast.Call))

    def name_of(self, node: ast.expr, steps: int = _MOST_STEPS) -> str:
        """Such as `torch.ops.npu.add`, through imports, assignments and getattr. `?` is an unknown part."""
        for value in self.values_of(node) if steps else ():
            if not (name := self.name_of(value, steps - 1)).startswith("?"):
                return name
        if isinstance(node, ast.Name):
            return self.imports.get(node.id, node.id)
        if isinstance(node, ast.Attribute):
            return f"{self.name_of(node.value, steps)}.{node.attr}"
        if isinstance(node, ast.Call) and ast.unparse(node.func) == "getattr" and len(node.args) > 1:
            return f"{self.name_of(node.args[0], steps)}.{next(iter(self.constants(node.args[1])), '?')}"
        return "?"

    def values_of(self, node: ast.expr) -> list[ast.expr]:
        """What is assigned to a name or an attribute, or what a function returns, anywhere in the file."""
        if isinstance(node, ast.Call):
            return self._values.get(f"{ast.unparse(node.func).removeprefix('self.')}()", [])
        return self._values.get(ast.unparse(node), []) if isinstance(node, ast.Name | ast.Attribute) else []

    def constants(self, node: ast.expr, steps: int = _MOST_STEPS) -> list[object]:
        """Its possible values, if all are known."""
        if isinstance(node, ast.Constant):
            return [node.value]
        if isinstance(node, ast.FormattedValue):
            return self.constants(node.value, steps)
        parts = node.values if isinstance(node, ast.JoinedStr) else self.values_of(node)
        known = [self.constants(part, steps - 1) for part in parts] if steps else []
        if not all(known):
            return []
        if isinstance(node, ast.JoinedStr):
            return ["".join(str(values[0]) for values in known)]
        return [value for values in known for value in values]

    def defines(self, name: str) -> bool:
        definitions = (node.name for node in self.nodes if isinstance(node, ast.ClassDef | ast.FunctionDef))
        return not {name, "*"}.isdisjoint([*definitions, *self.imports, *self._values])

    def finding(self, node: ast.stmt | ast.expr | None, kind: str, message: str, hint: str) -> Finding:
        line = node.lineno if node else None
        return Finding(kind=kind, message=message, hint=hint, file=self.file, line=line)


def read_module(task: Task, path: Path) -> Module | Finding:
    file, line = task.relative(path), None
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            require_within(path, LARGEST_CODE)
            return Module(path, file, ast.parse(path.read_bytes()))
    except OSError as error:
        message = f"Cannot read {file}: {error.strerror}."
        hint = "A task needs kernel.py and reference.py; --kernel and --ref name other files."
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        problem = getattr(error, "msg", str(error)) or "it is nested too deeply"
        message = f"{file} is not valid Python: {problem}."
        hint, line = "Correct it, and save it as UTF-8.", getattr(error, "lineno", None) or None
    return Finding(kind="contract", message=message, hint=hint, file=file, line=line)


def with_local_imports(task: Task, first: Module) -> list[Module]:
    """It, and the task's files that it imports, however indirectly. The reference has rules of its own."""
    modules, seen = [first], {first.path, task.reference}
    for module in modules:
        for name in module.imports.values():
            for path in _files_for(name, (module.path.parent, task.directory)):
                if path not in seen:
                    seen.add(path)
                    if isinstance(found := read_module(task, path), Module):
                        modules.append(found)
    return modules


def kernel_modules(task: Task) -> list[Module]:
    """kernel.py and the task's files that it imports; none if it cannot be read."""
    kernel = read_module(task, task.kernel)
    return with_local_imports(task, kernel) if isinstance(kernel, Module) else []


def _files_for(name: str, folders: tuple[Path, ...]) -> Iterator[Path]:
    parts = name.split(".")
    for folder in folders:
        for length in range(1, len(parts) + 1):
            stem = folder.joinpath(*parts[:length])
            yield from filter(Path.is_file, (Path(f"{stem}.py"), stem / "__init__.py"))


def _is_main_guard(statement: ast.stmt) -> bool:
    tests = ("__name__ == '__main__'", "'__main__' == __name__")
    return isinstance(statement, ast.If) and not statement.orelse and ast.unparse(statement.test) in tests
