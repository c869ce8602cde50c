"""A verdict goes to the kernel only for what the kernel did."""

import os

from support import append, edit, kinds_of, only_finding, orchestrate, use_cases

from orchestrator import build_and_verify, verify_tasks

CALL = "return torch.ops.npu.my_op(x0, x1)"


def test_taking_an_input_for_a_weight_fails(task):
    append(
        task / "reference.py",
        """
        class Model(torch.nn.Module):
            def __init__(self):
                super().__init__()
                self.bias = torch.nn.Parameter(torch.randn(32))

            def forward(self, x0, x1):
                return self.bias + x1
        """,
    )
    use_cases(task, "[[torch.randn(32), torch.randn(32)]]")
    assert kinds_of(verify_tasks(task).runs[0]) == ["value_mismatch", "weights_unmatched"]


def test_tensors_in_a_named_tuple_or_ordered_dict_reach_the_device(task):
    edit(task / "kernel.py", CALL, "return torch.ops.npu.my_op(x0.value, x1['value'])")
    edit(task / "reference.py", "return x0 + x1", "return x0.value + x1['value']")
    append(task / "reference.py", "import collections\nBox = collections.namedtuple('Box', 'value')")
    use_cases(task, "[[Box(torch.randn(5)), collections.OrderedDict(value=torch.randn(5))]]")
    (run,) = verify_tasks(task).runs
    assert (run.findings, run.correctness) == ([], True)


def test_process_that_the_system_kills_is_no_verdict(task):
    use_cases(task, "[[torch.randn(5), torch.randn(5)]]")
    edit(task / "kernel.py", CALL, f"import os, signal; os.kill(os.getpid(), signal.SIGKILL); {CALL}")
    (run,) = verify_tasks(task).runs
    assert (run.outcome, only_finding(run).kind) == ("infra_fail", "environment")
    assert "memory" in only_finding(run).hint


def test_profiler_that_cannot_write_is_no_verdict(task):
    def block_the_profile(event):
        if (event.stage, event.status) == ("profile", "started"):
            (task / ".orchestrate/my_op-ascend910b3/profile").touch()

    use_cases(task, "[[torch.randn(5), torch.randn(5)]]")
    (run,) = build_and_verify(task, listener=block_the_profile).runs
    assert (run.outcome, only_finding(run).kind) == ("infra_fail", "environment")


def test_relative_pythonpath_still_finds_the_users_modules(task, tmp_path):
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib/helpers_of_mine.py").touch()
    append(task / "kernel.py", "import helpers_of_mine")
    use_cases(task, "[[torch.randn(5), torch.randn(5)]]")
    search_path = os.pathsep.join(filter(None, ["lib", os.environ.get("PYTHONPATH")]))
    done = orchestrate("verify", task, cwd=tmp_path, PYTHONPATH=search_path)
    assert done.returncode == 0, done.stdout


def test_random_reference_does_not_pass_every_kernel(task):
    edit(task / "reference.py", "return x0 + x1", "return x0 + x1 + torch.rand_like(x0)")
    use_cases(task, "[[torch.randn(100), torch.randn(100)]]")
    assert only_finding(verify_tasks(task).runs[0]).kind == "value_mismatch"


def test_a_constructor_that_lacks_the_references_arguments(task):
    append(
        task / "reference.py",
        "get_init_inputs = lambda: [1e-6]\nModel.__init__ = lambda self, eps: torch.nn.Module.__init__(self)",
    )
    finding = only_finding(verify_tasks(task).runs[0])
    assert (finding.kind, finding.file, "get_init_inputs()" in finding.hint) == (
        "exception",
        "kernel.py",
        True,
    )
