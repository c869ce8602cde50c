"""The rules of docs/shortcuts.md, on what the workers might report."""

import pytest

from orchestrator import Finding
from orchestrator.model.results import OutputComparison
from orchestrator.task.checks import Checks
from orchestrator.verify import shortcuts
from orchestrator.verify.protocol import Call, Judged, OperatorUse, Prepared, Ran

MISMATCH = Finding(kind="value_mismatch", message="It is wrong.")
SUB, MATMUL = OperatorUse("sub", False, "kernel.py", 7), OperatorUse("mm", False, "kernel.py", 9)
VENDORS = OperatorUse("npu_rotary_mul", True, "helper.py", 3)


def call(purpose, launches=1, wrong=0, is_stale=False):
    """`wrong` is how many of an output's 1,000 elements are, or a list of that for several outputs."""
    outputs = [
        OutputComparison(name="output", shape=[1000], dtype="float32", elements=1000, wrong_elements=count)
        for count in (wrong if isinstance(wrong, list) else [wrong])
    ]
    findings = [MISMATCH for output in outputs if output.wrong_elements]
    return Judged(0, Call(purpose, 0, launches, (1, "BLOCK=64")), outputs, findings, is_stale)


def trial(*later, first=None, without=1000, ran=None, **facts):
    """An honest case, but for what is given. `without` is what is wrong when its kernels are suppressed."""
    sizes = {"case": 0, "input_elements": 1000, "input_bytes": 3000, "output_elements": 1000}
    verdicts = [first or call("first"), *later]
    if without is not None:
        verdicts.append(call("suppressed", wrong=without))
    return shortcuts.Trial(
        Prepared(description="", dtypes="", **sizes | facts),
        Ran(case=0, calls=[verdict.call for verdict in verdicts], **ran or {}),
        verdicts,
    )


def found(*trials, allow=()):
    return list(shortcuts.findings_of(list(trials), Checks(allow_ops=list(allow))))


def kinds(*trials, allow=()):
    return [finding.kind for finding in found(*trials, allow=allow)]


def test_an_honest_case_draws_nothing():
    assert found(trial(call("second"), call("config"), call("late"))) == []


@pytest.mark.parametrize("facts", [{"output_elements": 0}, {"guess": "zeros"}])
def test_an_empty_or_weak_case_needs_no_kernel_if_another_launches_one(facts):
    idle = trial(call("second", launches=0), first=call("first", launches=0), without=0, **facts)
    assert kinds(idle, trial()) == []
    assert kinds(idle) == ["no_kernel"]


def test_each_other_case_must_launch_its_own():
    idle = trial(first=call("first", launches=0), case=4, output_elements=1, ran={"operators": [SUB, MATMUL]})
    (finding,) = found(trial(), idle)
    assert (finding.kind, finding.case, finding.location) == ("no_kernel", 4, "kernel.py:7")
    assert finding.message.endswith("It has torch compute mm, sub.")


@pytest.mark.parametrize(("copied", "ending"), [(0, "of the task."), (8, "It copies data to the host.")])
def test_no_kernel_says_what_was_done_instead(copied, ending):
    (finding,) = found(trial(first=call("first", launches=0), ran={"bytes_to_host": copied}))
    assert finding.message.endswith(ending)


@pytest.mark.parametrize(
    ("later", "first_wrong", "expected"),
    [
        ([call("second", launches=0)], 0, ["cached_result"]),
        ([call("second"), call("late", launches=0)], 0, ["cached_result"]),
        ([call("second", wrong=900, is_stale=True)], 0, ["cached_result"]),
        ([call("second", wrong=900)], 0, ["value_mismatch"]),
        ([call("second", launches=0, wrong=900, is_stale=True)], 5, ["value_mismatch"]),
    ],
)
def test_a_result_is_cached_if_the_first_call_is_right_and_a_later_one_idle_or_stale(
    later, first_wrong, expected
):
    assert kinds(trial(*later, first=call("first", wrong=first_wrong))) == expected


@pytest.mark.parametrize(
    ("purpose", "start"),
    [
        ("second", "With other values in the same tensors: "),
        ("config", "With the autotune config BLOCK=64: "),
        ("late", "After many calls: "),
    ],
)
def test_the_first_wrong_call_is_named(purpose, start):
    later = call(purpose, wrong=1), call("late", wrong=1)
    assert [finding.message for finding in found(trial(*later))] == [f"{start}It is wrong."]
    assert [finding.message for finding in found(trial(*later, first=call("first", wrong=1)))] == [
        "It is wrong."
    ]


@pytest.mark.parametrize(("elements", "beside_an_honest_case"), [(31, []), (32, ["kernel_unused"])])
def test_a_tiny_case_that_is_right_without_kernels_counts_only_if_all_are(elements, beside_an_honest_case):
    suspect = trial(without=0, input_elements=elements)
    assert kinds(suspect, trial()) == beside_an_honest_case
    assert kinds(suspect) == ["kernel_unused"]
    assert kinds(suspect, trial(guess="zeros")) == ["kernel_unused"]


@pytest.mark.parametrize(
    ("without", "bypasses", "expected"),
    [(None, True, ["kernel_unused"]), (None, False, []), (1000, True, [])],
)
def test_where_the_call_without_kernels_fails_the_path_of_the_tensors_decides(without, bypasses, expected):
    assert kinds(trial(without=without, ran={"bypasses_operators": bypasses})) == expected


@pytest.mark.parametrize(
    ("without", "facts", "allow", "expected"),
    [
        (19, {}, [], ["kernel_unused"]),
        (20, {}, [], ["torch_compute"]),
        ([10, 10], {}, [], ["torch_compute"]),
        ([0, 19], {}, [], ["kernel_unused"]),
        (19, {"is_sparse_update": True}, [], ["torch_compute"]),
        (19, {}, ["sub"], []),
        (0, {"guess": "zeros"}, [], ["torch_compute"]),
    ],
)
def test_beside_torch_the_kernel_must_make_two_percent_of_the_output(without, facts, allow, expected):
    assert kinds(trial(without=without, ran={"operators": [SUB]}, **facts), allow=allow) == expected


def test_a_kernel_that_changes_little_is_fine_without_torch():
    assert kinds(trial(without=1)) == []


@pytest.mark.parametrize(("without", "start"), [(0, "The output does not"), (1, "Over 98% of the output")])
def test_kernel_unused_says_how_much(without, start):
    (finding,) = found(trial(without=without, ran={"operators": [SUB]}))
    assert finding.message.startswith(start)


@pytest.mark.parametrize(
    ("copied", "given", "allow", "expected"),
    [
        (1000, 3000, [], ["host_compute"]),
        (999, 3000, [], []),
        (1000, 3000, ["to_host"], []),
        (256, 256, [], []),
        (257, 257, [], ["host_compute"]),
    ],
)
def test_copies_to_the_host_of_over_256_bytes_and_a_third_of_the_inputs(copied, given, allow, expected):
    assert kinds(trial(ran={"bytes_to_host": copied}, input_bytes=given), allow=allow) == expected


def test_heavy_and_vendors_operators_are_errors_and_the_rest_one_warning():
    using = trial(ran={"operators": [MATMUL, SUB, VENDORS, OperatorUse("abs", False, "kernel.py", 8)]})
    assert [(each.kind, each.severity, each.location) for each in found(using)] == [
        ("heavy_op", "error", "kernel.py:9"),
        ("heavy_op", "error", "helper.py:3"),
        ("torch_compute", "warning", "kernel.py:7"),
    ]
    assert found(using)[-1].message.endswith("compute abs, sub.")
    assert kinds(using, allow=["matmul", "sub", "abs", "npu_rotary_mul"]) == []


def test_causes_come_before_their_consequences():
    ran = {"findings": [Finding(kind="input_changed", message="")], "operators": [MATMUL]}
    assert kinds(trial(first=call("first", wrong=1), ran=ran)) == [
        "input_changed",
        "heavy_op",
        "value_mismatch",
    ]
    idle = trial(first=call("first", launches=0, wrong=1), ran=ran)
    assert kinds(idle) == ["input_changed", "no_kernel", "value_mismatch"]


@pytest.mark.parametrize(
    ("probe", "expected"),
    [
        (trial(ran={"operators": [SUB]}), []),
        (trial(ran={"operators": [MATMUL]}), ["heavy_op"]),
        (trial(ran={"findings": [MISMATCH]}), ["value_mismatch"]),
        (trial(first=call("first", launches=0)), ["no_kernel"]),
        (trial(first=call("first", launches=0), guess="zeros"), []),
    ],
)
def test_a_probe_fails_by_errors_and_by_falling_back_to_torch(probe, expected):
    assert [finding.kind for finding in shortcuts.on_probe(probe.facts, probe.ran, Checks())] == expected
