import pytest
from support import add_settings, append, commit_all, use_cases


@pytest.fixture
def task(task):
    """Small, and committed as WA's scaffold leaves it."""
    use_cases(task, "[[torch.randn(n), torch.randn(n)] for n in (5, 600)]")
    add_settings(task, "probe_seconds: 0")
    append(task / "task.yaml", "data_files: [tables/scale.txt]")
    (task / "tables").mkdir()
    (task / "tables/scale.txt").write_text("1\n")
    (task / "reference.json").write_text("{}\n")
    commit_all(task)
    return task
