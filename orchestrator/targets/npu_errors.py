"""Reads the errors of CANN, torch_npu and triton-ascend, which run to pages and name no line."""

import re
from typing import NamedTuple

from orchestrator.model.findings import Finding

_LOCATE = "--target emulator names the line."
_LONGEST_QUOTE = 200


class _Sign(NamedTuple):
    pattern: str
    kind: str
    message: str
    hint: str


# Causes come before the codes and the failed waits that they lead to.
_SIGNS = (
    _Sign(
        r"ub overflow, requires \d+ bits while \d+ bits available",
        kind="ub_overflow",
        message="The kernel needs more of the Unified Buffer than there is",
        hint="Use smaller tiles. `orchestrate build` finds some that fit.",
    ),
    _Sign(
        r"grid should be less than \d+|coreDim=\d+ can't be greater than UINT16_MAX",
        kind="grid_too_large",
        message="The grid has too many programs",
        hint="Launch one program for each core, and have each loop over its tiles.",
    ),
    _Sign(
        r"(MLIR)?CompilationError[^\n]*",
        kind="compile_error",
        message="Triton could not compile the kernel",
        hint="`orchestrate build` names the line, after `orchestrate setup triton-ascend`.",
    ),
    _Sign(
        r"unaligned U+B address\w*|UB address[^.\n]* not aligned",
        kind="ub_misaligned",
        message="An operand in the Unified Buffer is not aligned",
        hint=f"Every operand of a vector instruction must start on a multiple of 32 bytes. {_LOCATE}",
    ),
    _Sign(
        r"ub address[^.\n]* out of (bounds|range)",
        kind="ub_out_of_bounds",
        message="An instruction reached past the Unified Buffer",
        hint=f"Check that the buffers fit the chip, and the counts and offsets fit the buffers. {_LOCATE}",
    ),
    _Sign(
        r"DDR address[^.\n]* out of range|MTE instruction address check error|error code = 0x800000\b",
        kind="gm_out_of_bounds",
        message="A copy reached outside its tensor",
        hint=f"Check each core's offset and the length of the last tile. {_LOCATE}",
    ),
    _Sign(
        r"\b5070(14|34)\b|(vector |ai ?)core (execution )?time(d |s )?out",
        kind="timeout",
        message="The device stopped a kernel that did not end",
        hint=f"Look for a wait that nothing sets, a DeQue without its EnQue, or an endless loop. {_LOCATE}",
    ),
    _Sign(
        r"(vector |ai ?|aiv )core exception|\b5070(15|35)\b|ai(vec|core) error|Kernel task happen error"
        r"|CCU instruction address check error",
        kind="device_fault",
        message="A core faulted",
        hint=f"The usual causes are an unaligned operand, oversized buffers and a bad address. {_LOCATE}",
    ),
    _Sign(
        r"NPU out of memory(\. Tried to allocate [\d.]+ \w+)?|\b207001\b",
        kind="device_out_of_memory",
        message="The card ran out of memory",
        hint="Allocate less, or see with `npu-smi info` whether another process holds it.",
    ),
    _Sign(
        r"ACL stream synchronize failed, error code: ?\d+|\bACL error:? ?\d{5,6}"
        r"|\bacl\w+[^\n]*error code is \d+",
        kind="device_fault",
        message="A call of the device's runtime failed",
        hint="It may report an earlier launch; with ASCEND_LAUNCH_BLOCKING=1 it does not.",
    ),
)


def device_error(text: str) -> Finding | None:
    for sign in _SIGNS:
        if match := re.search(sign.pattern, text, re.IGNORECASE):
            codes = re.findall(r"\b507\d{3}\b", text)
            words = dict.fromkeys([match[0][:_LONGEST_QUOTE], *codes[:1]])
            core = re.search(r"core id is (\d+)", text)
            return Finding(
                kind=sign.kind,
                message=f"{sign.message} ({'; '.join(words)}).",
                hint=sign.hint,
                core=int(core[1]) if core else None,
            )
    return None
