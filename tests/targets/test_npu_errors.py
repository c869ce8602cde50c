"""The phrases are those of public bug reports."""

import json

import pytest
from support import edit, orchestrate, use_cases

from orchestrator.targets.npu_errors import device_error

SYNC = "RuntimeError: ACL stream synchronize failed, error code:507035\n"


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        (SYNC, "device_fault"),
        (f"{SYNC}errorStr: VEC instruction error: the ub address out of bounds.", "ub_out_of_bounds"),
        (f"{SYNC}errorStr: instruction address misalign, unaligned UUB addresses", "ub_misaligned"),
        (
            f"{SYNC}there is an aivec error exception, core id is 3, error code = 0x800000,",
            "gm_out_of_bounds",
        ),
        ("ACL stream synchronize failed, error code:507034", "timeout"),
        ("RuntimeError: NPU out of memory. Tried to allocate 2.00 GiB", "device_out_of_memory"),
        ("error: ub overflow, requires 3072256 bits while 1572864 bits available!", "ub_overflow"),
        ("coreDim=70000 can't be greater than UINT16_MAX", "grid_too_large"),
        ("ValueError: a tensor of 1507035 elements", None),
    ],
)
def test_the_cause_is_named_and_not_its_consequence(text, kind):
    finding = device_error(text)
    assert (finding and finding.kind) == kind
    assert finding is None or finding.hint


def test_on_a_card_the_printed_cause_replaces_the_raised_code(task, server):
    use_cases(task, "[[torch.randn(5), torch.randn(5)]]")
    fault = f"""print("core id is 9, errorStr: the ub address out of bounds.", flush=True)
        raise RuntimeError({SYNC!r})
        return torch.ops"""
    line = edit(task / "kernel.py", "return torch.ops", fault)
    (run,) = json.loads(orchestrate("verify", task, "--json", **server).stdout)["runs"]
    (finding,) = run["findings"]
    assert (finding["kind"], finding["core"], finding["line"]) == ("ub_out_of_bounds", 9, line + 1)
    assert "507035" in finding["message"]
