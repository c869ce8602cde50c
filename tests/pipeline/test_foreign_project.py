"""A project in the style of AKG's example, which none of our templates wrote."""

from support import edit, only_finding

from orchestrator import Options, build_and_verify, verify_tasks

KERNEL = "ascendc_op/device/difference.asc"


def test_runs_unmodified_on_both_archs(stub_task):
    before = (stub_task / "ascendc_op/CMakeLists.txt").read_bytes()
    result = build_and_verify(stub_task, Options(arch="910b3,950pr_9599"))
    assert [(run.findings, run.correctness) for run in result.runs] == [([], True)] * 2
    assert [run.cases[0].profile.counts.cores_used for run in result.runs] == [40, 72]
    assert (stub_task / "ascendc_op/CMakeLists.txt").read_bytes() == before


def test_wrong_tile_loop_depends_on_the_chips_core_count(stub_task):
    # Each core now handles its first piece only: 40 or 72 pieces of 1,024.
    edit(stub_task / KERNEL, "at += GetBlockNum() * kPiece", "at = elements")
    result = verify_tasks(stub_task, Options(arch="910b3,950pr_9599"))
    for run, cores in zip(result.runs, (40, 72), strict=True):
        (output,) = run.cases[0].outputs
        assert (run.outcome, output.wrong_elements) == ("kernel_fail", 100_003 - cores * 1024)
        assert output.wrong_ranges == [(cores * 1024, 100_002)]
        assert (output.examples[0].index, output.examples[0].actual) == ([cores * 1024], "nan")


def test_stub_is_also_exported_with_c_linkage(stub_task):
    edit(
        stub_task / "ascendc_op/bridge/bridge.cpp",
        "void difference_kernel(",
        'extern "C" void difference_kernel(',
    )
    assert verify_tasks(stub_task).outcome == "ok"

    edit(stub_task / KERNEL, 'extern "C" ', "")
    finding = only_finding(verify_tasks(stub_task).runs[0])
    assert (finding.kind, finding.file) == ("load_error", "kernel.py")
    assert "undefined symbol: difference_kernel" in finding.message


def test_undefined_symbol_is_demangled(stub_task):
    edit(stub_task / KERNEL, "void difference_kernel", "void renamed_kernel")
    finding = only_finding(verify_tasks(stub_task).runs[0])
    assert "undefined symbol: difference_kernel(unsigned int, void*, void*," in finding.message
