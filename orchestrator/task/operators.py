"""Which of torch's operators a ModelNew may use beside its kernels."""

import re
from collections.abc import Collection

from orchestrator.model.findings import Finding

# The families that WA blocks. A task may allow a family or one of its members.
_HEAVY = {
    "matmul": r"(add|badd|scaled_|int_|grouped_|batch|quant_?)?(b?mm|mv|mat_?mul)\d?|v?dot"
    r"|linalg_(matmul|multi_dot)|(bi|tri)?linear|einsum|tensordot|inner|chain_matmul",
    "convolution": r"(slow_|thnn_|mkldnn_)?conv(olution|\dd|_transpose\dd|_tbc|_depthwise\dd)\w*",
    "softmax": r"(special_|safe_|masked_)?(log_?)?softmax",
    "attention": r"\w*attention\w*",
    "norm": r"(fused_)?(layer|group|batch|rms|instance)_?norm\w*",
    "activation": r"silu|gelu|glu|relu",
    "sort": r"(arg|m)?sort|topk",
}
# These allocate, fill, convert or rearrange. Views are known by their schema.
_FREE = re.compile(
    r"(new_)?(empty|zeros|ones|full)(_like|_strided|_permuted)?|fill|zero|scalar_tensor|arange|lift_fresh(_copy)?"
    r"|clone|copy(_from)?|to(_copy)?|type_as|resize(_as)?|set|cat|concat|stack|pad|constant_pad_nd|repeat|tile"
    r"|(unsafe_)?(view|split|chunk)|(un)?squeeze|transpose|t|as_strided|detach|\w+_copy|pin_memory"
    r"|item|local_scalar_dense|is_\w+|sym_\w+|record_stream|has_\w+|assert_\w+|result_type"
    r"|npu_(format|dtype)_cast|npu_change_data_ptr|get_npu_format|get_storage_size"
)


def plain_name(name: str) -> str:
    """`_softmax`, `native_layer_norm` and `relu_` are softmax, layer_norm and relu."""
    return name.rpartition("::")[2].rpartition(".")[2].strip("_").removeprefix("native_")


def is_free(name: str) -> bool:
    return bool(_FREE.fullmatch(name)) and name != "index_copy"


def heavy_family(name: str) -> str | None:
    return next((family for family, members in _HEAVY.items() if re.fullmatch(members, name)), None)


def is_allowed(name: str, allowed: Collection[str]) -> bool:
    names = {plain_name(entry) for entry in allowed}
    return name in names or heavy_family(name) in names


def heavy_finding(name: str, is_vendors: bool, file: str | None = None, line: int | None = None) -> Finding:
    return Finding(
        kind="heavy_op",
        message=f"ModelNew leaves {name} to {'the vendor' if is_vendors else 'torch'}.",
        hint=f"Compute it in the kernel, or put {name} under `allow_ops` in task.yaml.",
        file=file,
        line=line,
    )
