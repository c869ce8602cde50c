"""Turns recorded launches into the IR that bishengir-compile takes.

It runs as a script under the compiler's own Python, with nothing but triton-ascend 3.2.0 on the path, and
uses that release's internals. Arguments: that path, then a folder with a request.json for each launch.
"""

import importlib
import json
import linecache
import re
import subprocess
import sys
from pathlib import Path
from types import ModuleType, SimpleNamespace
from typing import Any


def main() -> None:
    sys.path.insert(0, sys.argv[1])
    _add_later_spellings()
    for folder in map(Path, sys.argv[2:]):
        request = json.loads((folder / "request.json").read_text(encoding="utf-8"))
        try:
            (folder / "kernel.mlir").write_text(_lower(request), encoding="utf-8")
        except Exception as error:
            (folder / "error.json").write_text(json.dumps(_describe(error, request)), encoding="utf-8")


def _add_later_spellings() -> None:
    """3.2.1 moved Ascend's additions to triton.language.extra.cann."""
    import triton.language as tl
    from triton.language.extra.ascend import libdevice

    names = (
        "extract_slice insert_slice get_element compile_hint multibuffer parallel flip sort index_select "
        "sync_block_all sync_block_set sync_block_wait"
    )
    cann, extension = (ModuleType(f"triton.language.extra.cann{part}") for part in ("", ".extension"))
    vars(extension).update({name: getattr(tl, name) for name in names.split()})
    vars(cann).update(extension=extension, libdevice=libdevice)
    tl.extra.cann = cann
    sys.modules.update(
        {cann.__name__: cann, extension.__name__: extension, f"{cann.__name__}.libdevice": libdevice}
    )


def _lower(request: dict[str, Any]) -> str:
    from triton._C.libtriton import ir
    from triton.backends.compiler import GPUTarget
    from triton.compiler import ASTSource, make_backend

    functions, arguments = _functions(request["functions"]), request["arguments"]
    target = GPUTarget("npu", request["soc"], 0)
    backend = make_backend(target)
    options = backend.parse_options(request["options"])
    constants = {
        name: _decode(each["constant"], functions) for name, each in arguments.items() if "constant" in each
    }
    signature = {name: each["type"] for name, each in arguments.items() if "type" in each}
    attributes = backend.get_attrs_descriptor(None, None)
    aligned = [index for index, each in enumerate(arguments.values()) if each.get("aligned")]
    attributes.arg_properties["tt.divisibility"], attributes.property_values["tt.divisibility"] = aligned, 16
    context = ir.context()
    ir.load_dialects(context)
    source = ASTSource(functions[0], signature, constants, attributes)
    module = source.make_ir(options, backend.get_codegen_implementation(), backend.get_module_map(), context)
    stages: dict[str, Any] = {}
    backend.add_stages(stages, options)
    metadata = {"target": target, **vars(options)}
    lowered = stages["ttadapter"](stages["ttir"](module, metadata), metadata)
    return re.sub(r', mix_mode\s*=\s*"[^"]*"', "", lowered)


def _functions(described: list[dict[str, Any]]) -> list[Any]:
    """Triton reads a function's source through its file, so each gets a made-up one."""
    import triton

    built: dict[int, Any] = {}
    scopes: list[dict[str, Any]] = [{"__name__": "task"} for _ in described]
    for index, (function, scope) in enumerate(zip(described, scopes, strict=True)):
        # A function's annotations and defaults need its other globals, and its body the other functions.
        _fill(scope, function["globals"], {})
        name, text = f"function{index}.py", function["source"]
        linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
        exec(compile(text, name, "exec", dont_inherit=True), scope)
        built[index] = triton.jit(scope[function["name"]])
    for function, scope in zip(described, scopes, strict=True):
        _fill(scope, function["globals"], built)
    return list(built.values())


def _fill(scope: dict[str, Any], values: dict[str, Any], functions: Any) -> None:
    for path, value in values.items():
        *modules, name = path.split(".")
        members = scope
        for module in modules:
            members = vars(members.setdefault(module, ModuleType(module)))
        members[name] = _decode(value, functions)


def _decode(value: Any, functions: Any) -> Any:
    import triton.language as tl

    if isinstance(value, list):
        return tuple(_decode(item, functions) for item in value)
    if not isinstance(value, dict):
        return value
    if "module" in value:
        module = importlib.import_module(value["module"])
        return getattr(module, value["member"]) if "member" in value else module
    if "function" in value:
        return functions[value["function"]] if functions else None
    if "dtype" in value:
        return tl.dtype(value["dtype"])
    return tl.constexpr(_decode(value["constexpr"], functions)) if "constexpr" in value else SimpleNamespace()


def _describe(error: BaseException, request: dict[str, Any]) -> dict[str, Any]:
    """The innermost cause, at the innermost line of the user's."""
    function, line, cause = 0, 1, error
    while True:
        for index, described in enumerate(request["functions"]):
            if (
                getattr(cause, "src", None)
                and getattr(cause, "src", "").strip() == described["source"].strip()
            ):
                function, line = index, getattr(getattr(cause, "node", None), "lineno", 1)
        if cause.__cause__ is None:
            break
        cause = cause.__cause__
    if isinstance(cause, subprocess.CalledProcessError):
        said = (cause.stderr or b"").decode(errors="replace")
        found = re.search(r'function(\d+)\.py"?:(\d+)[^\n]*?error: (.*)', said)
        if found:
            return {"message": found[3], "function": int(found[1]), "line": int(found[2])}
        return {"message": f"triton-adapter-opt failed: {said[:600]}", "function": 0, "line": 1}
    message = getattr(cause, "error_message", None) or f"{type(cause).__name__}: {cause}"
    return {"message": message, "function": function, "line": line}


if __name__ == "__main__":
    main()
