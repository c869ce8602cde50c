"""Recognises a contract's forward or backward as one of the four kinds of kernel."""

import ast
import re
from dataclasses import dataclass, field
from typing import cast

from orchestrator.scaffold.mojo.checkout import Definition
from orchestrator.scaffold.mojo.formula import Untranslatable, split_call, to_triton

# The generated kernels' and launchers' own variables.
_RESERVED_NAME = re.compile(
    r"out|result|mask|row_mask|lanes|tile|start|rows|cols|offsets|partial|reduced|grid|inputs|each|tl|n_\w+|block_\w+|\w+_ptr"
)
_SCHEMA_TYPE = re.compile(r"(Optional\[)?(torch\.Tensor|int|float|bool|str)\]?")
_ATTENTION_DEFAULTS = {
    **dict.fromkeys(("query", "key", "value"), ""),
    "attn_mask": "None",
    "dropout_p": "0.0",
    "is_causal": "False",
    "scale": "None",
    "enable_gqa": "False",
}
TENSOR = "torch.Tensor"


@dataclass
class Pass:
    kind: str
    """`elementwise`, `reduction`, `matmul`, `attention` or `unwritten`."""
    parameters: dict[str, str]
    """The launcher's, with their types."""
    arguments: list[str]
    """What the operator's class gives for them."""
    formula: list[str] = field(default_factory=list)
    reduction: str = ""
    keeps_dimension: bool = False
    groups_heads: bool = False

    @property
    def tensors(self) -> list[str]:
        return [name for name, kind in self.parameters.items() if kind == TENSOR]

    @property
    def has_schema(self) -> bool:
        return all(map(_SCHEMA_TYPE.fullmatch, self.parameters.values()))


def parameters_of(method: ast.FunctionDef) -> dict[str, str]:
    """One without an annotation is a tensor, unless its default says otherwise."""
    plain, keyword = method.args.args[1:], method.args.kwonlyargs
    defaults = [
        *[None] * (len(plain) - len(method.args.defaults)),
        *method.args.defaults,
        *method.args.kw_defaults,
    ]
    kinds = {}
    for each, default in zip([*plain, *keyword], defaults, strict=True):
        value = default.value if isinstance(default, ast.Constant) else ...
        guess = TENSOR if value is ... or value is None else type(value).__name__
        kind = re.sub(r"(?<![\w.])Tensor", TENSOR, ast.unparse(each.annotation)) if each.annotation else guess
        is_optional = value is None and not kind.startswith("Optional")
        kinds[each.arg] = f"Optional[{kind.removesuffix(' | None')}]" if is_optional else kind
    return kinds


def weights_of(contract: Definition) -> list[str]:
    text = ast.unparse(contract.node)
    found = re.findall(r"self\.(\w+) = [^\n]*Parameter\(|register_(?:buffer|parameter)\('(\w+)'", text)
    return list(dict.fromkeys(assigned or registered for assigned, registered in found))


def recognise(method: ast.FunctionDef, parameters: dict[str, str], weights: list[str]) -> Pass:
    statements = [each for each in method.body if not _is_bookkeeping(each)]
    for attempt in (_matmul, _attention, _Arithmetic(parameters, weights).translate):
        try:
            return attempt(statements)
        except Untranslatable:
            continue
    held = {name: f"Optional[{TENSOR}]" for name in weights if name not in parameters}
    return Pass("unwritten", parameters | held, [*parameters, *(f"self.{name}" for name in held)])


def _is_bookkeeping(statement: ast.stmt) -> bool:
    text = ast.unparse(statement)
    is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    return is_docstring or text.startswith("ctx.save_for_backward(") or text.endswith("= ctx.saved_tensors")


def _matmul(statements: list[ast.stmt]) -> Pass:
    bias: ast.expr | None = None
    match statements:
        case [ast.Return(value=ast.expr() as product)]:
            pass
        case [
            ast.Assign(targets=[ast.Name(id=name)], value=product),
            *middle,
            ast.Return(value=ast.Name(id=returned)),
        ] if name == returned:
            optional = re.fullmatch(
                rf"if ([\w.]+) is not None:\n    {name} (?:\+=|= {name} \+) \1",
                "\n".join(map(ast.unparse, middle)),
            )
            if middle and not optional:
                raise Untranslatable
            bias = ast.Name(optional[1]) if optional else None
        case _:
            raise Untranslatable
    if isinstance(product, ast.BinOp) and isinstance(product.op, ast.Add) and bias is None:
        bias, product = product.right, product.left
    function, operands, keywords = split_call(product)
    if keywords.keys() - {"bias"}:
        raise Untranslatable
    operands += keywords.values()
    if isinstance(product, ast.BinOp) and isinstance(product.op, ast.MatMult):
        function, operands = "matmul", [product.left, product.right]
    arguments = [*map(ast.unparse, operands), *map(ast.unparse, filter(None, [bias]))]
    is_plain = all(re.fullmatch(r"[A-Za-z_][\w.]*(\.t\(\))?", each) for each in arguments)
    if function not in ("matmul", "mm", "linear") or not is_plain or len(arguments) not in (2, 3):
        raise Untranslatable
    if function == "linear":
        arguments[1] += ".t()"
    return Pass("matmul", {"a": TENSOR, "b": TENSOR, "bias": f"Optional[{TENSOR}]"}, [*arguments, "None"][:3])


def _attention(statements: list[ast.stmt]) -> Pass:
    match statements:
        case [ast.Return(value=ast.expr() as call)]:
            pass
        case [
            ast.Assign(targets=[ast.Name(id=name)], value=call),
            ast.Return(value=ast.Name(id=returned)),
        ] if name == returned:
            pass
        case _:
            raise Untranslatable
    function, operands, keywords = split_call(call)
    given = dict(zip(_ATTENTION_DEFAULTS, operands, strict=False)) | keywords
    values = _ATTENTION_DEFAULTS | {key: ast.unparse(value) for key, value in given.items()}
    arguments = [values[key] for key in ("query", "key", "value", "is_causal", "scale")]
    if (
        function != "scaled_dot_product_attention"
        or values.keys() != _ATTENTION_DEFAULTS.keys()
        or values["attn_mask"] != "None"
        or values["dropout_p"] not in ("0", "0.0")
        or not all(re.fullmatch(r"[\w.]+", each) for each in arguments)
    ):
        raise Untranslatable
    parameters = dict.fromkeys("qkv", TENSOR) | {"causal": "bool", "scale": "Optional[float]"}
    return Pass("attention", parameters, arguments, groups_heads=values["enable_gqa"] == "True")


class _Arithmetic:
    def __init__(self, parameters: dict[str, str], weights: list[str]) -> None:
        self._given, self._weights = parameters, weights
        self._locals: set[str] = set()
        self._scalars: dict[str, str] = {}

    def translate(self, statements: list[ast.stmt]) -> Pass:
        tensors = {_renamed(name): name for name, kind in self._given.items() if kind == TENSOR}
        if not (tensors and statements and isinstance(last := statements[-1], ast.Return) and last.value):
            raise Untranslatable
        result, lines = last.value, []
        # The kernels compute in float32, and return their inputs' dtype.
        name, operands, keywords = split_call(result)
        if (
            name in ("to", "type_as")
            and len(operands) == 2
            and ast.unparse(operands[1]).removesuffix(".dtype") in tensors.values()
        ):
            statements = _without_widening([*statements[:-1], ast.Expr(operands[0])])
            result = cast(ast.Expr, statements[-1]).value
            name, operands, keywords = split_call(result)
        for statement in statements[:-1]:
            if not (
                isinstance(statement, ast.Assign) and isinstance(target := statement.targets[0], ast.Name)
            ):
                raise Untranslatable
            lines.append(f"{_renamed(target.id)} = {to_triton(statement.value, self._name_of)}")
            self._locals.add(target.id)
        found = Pass("elementwise", {}, [])
        if name in ("sum", "mean", "amax", "amin"):
            given = dict(zip(("dim", "keepdim"), operands[1:], strict=False)) | keywords
            how = {key: ast.unparse(value) for key, value in given.items()}
            found.keeps_dimension = how.pop("keepdim", "False") == "True"
            if how != {"dim": "-1"}:
                raise Untranslatable
            found.kind, found.reduction, result = "reduction", name, operands[0]
        if isinstance(result, ast.Compare):
            raise Untranslatable
        found.formula = [*lines, f"result = {to_triton(result, self._name_of)}"]
        found.parameters = dict.fromkeys(tensors, TENSOR) | dict.fromkeys(self._scalars, "float")
        found.arguments = [*tensors.values(), *self._scalars.values()]
        return found

    def _name_of(self, node: ast.expr) -> str:
        text = ast.unparse(node)
        attribute = re.fullmatch(r"self\.(\w+)", text)
        if text in self._locals or self._given.get(text) == TENSOR:
            return _renamed(text)
        if self._given.get(text) in ("float", "int") or (attribute and attribute[1] not in self._weights):
            name = (
                f"own_{attribute[1]}"
                if attribute and attribute[1] in {*self._given, *self._locals}
                else _renamed(text.removeprefix("self."))
            )
            self._scalars[name] = text
            return name
        raise Untranslatable


def _without_widening(statements: list[ast.stmt]) -> list[ast.stmt]:
    text = "\n".join(map(ast.unparse, statements))
    return ast.parse(re.sub(r"\.float\(\)|\.to\(torch\.float32\)", "", text)).body


def _renamed(name: str) -> str:
    return f"the_{name}_value" if _RESERVED_NAME.fullmatch(name) else name
