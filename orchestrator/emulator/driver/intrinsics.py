"""bisheng has its intrinsics without any include. Ours come with the API's headers."""

import re

from .users_code import mentions

_API_HEADER = "/include/ascendc/sync.h"
# Hardly any kernel that is written in intrinsics does without one of these.
_TELLTALE = re.compile(
    rb"\b(?:__ubuf__|__cbuf__)\b|(?<![\w.>:])(?:set_flag|pipe_barrier|get_block_idx|copy_gm_to_\w+)\s*\("
)


def options_for(text: str, root: str) -> list[str]:
    """What the source of this preprocessed text needs besides, to see them."""
    is_needed = _API_HEADER not in text and mentions(text, root, _TELLTALE)
    return ["-include", f"{root}/include/kernel_operator.h"] if is_needed else []
