import pytest
import torch

from orchestrator.model.findings import Finding
from orchestrator.verify.hints import pointing_at_causes, with_the_sort_that_fails
from orchestrator.verify.protocol import Prepared
from orchestrator.verify.workers.traits import sizes_of, traits_of


def case(*shape, dtype=torch.float32, more=()):
    inputs = [torch.ones(shape, dtype=dtype), *more]
    unused = {"input_elements": 0, "input_bytes": 0, "output_elements": 0, "description": "", "dtypes": ""}
    return Prepared(case=0, traits=traits_of(inputs), sizes=sizes_of(inputs), **unused)


def half(*shape):
    return case(*shape, dtype=torch.float16)


def hint(failed, passed, kind="value_mismatch"):
    return with_the_sort_that_fails([Finding(kind=kind, message="", hint="Own.", case=0)], failed, passed)[
        0
    ].hint


@pytest.mark.parametrize(
    ("failed", "passed", "sort"),
    [
        ([half(4, 64), half(4, 7)], [case(4, 64), case(4, 7)], "in float16"),
        ([case(4, 7), half(9, 65)], [case(4, 24), half(9, 48)], "whose last axis is no multiple of 32 bytes"),
        (
            [half(4, 7), half(4, 99)],
            [half(4, 64), case(4, 7)],
            "in float16 and whose last axis is no multiple",
        ),
        ([case(2, 4096), case(1, 8192)], [case(64, 1024)], "with more than 1,024 elements in a row"),
        ([case(1, 64), case(2, 4096)], [case(40, 64)], "with fewer than 40 rows"),
        ([case(8, more=[True])] * 2, [case(8, more=[False])], "whose argument 1 is True"),
        (
            [case(4, 8, more=[torch.ones(1, 8)])] * 2,
            [case(4, 8, more=[torch.ones(4, 8)])],
            "with an input that is b",
        ),
    ],
)
def test_the_sort_is_named(failed, passed, sort):
    assert hint(failed, passed).startswith(f"Only the cases {sort}")


def test_a_second_sort_that_fits_is_named_too():
    assert hint([half(4, 7)], [case(4, 64)]).endswith(
        "suspect is cases whose last axis is no multiple of 32 bytes."
    )


def test_cases_with_nothing_in_common_keep_their_hint():
    assert hint([case(4, 64), case(16, 64)], [case(8, 64)]) == "Own."


def test_a_finding_that_knows_its_cause_keeps_it():
    assert hint([half(4, 64)], [case(4, 64)], "pipe_hazard") == "Own. Only the case in float16 fails."


def test_a_mismatch_points_at_the_rule_that_its_own_case_broke():
    rule = Finding(kind="rows_not_packed", severity="warning", message="", file="k.asc", line=33, case=1)
    mismatches = [Finding(kind="value_mismatch", message="", hint="Own.", case=case) for case in (0, 1)]
    assert [finding.hint for finding in pointing_at_causes([*mismatches, rule])[:2]] == [
        "Own.",
        "The likely cause is the rows_not_packed at k.asc:33.",
    ]
