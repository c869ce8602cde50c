"""`copier update` on a task that `orchestrate new` made, from another copy of the package."""

import os
import shutil
import subprocess
import sys
import sysconfig

import pytest
import yaml
from support import ADD, KERNEL, REPOSITORY, append, commit_all, edit


@pytest.mark.parametrize("kind", ["wheel", "checkout"])
def test_an_update_keeps_the_users_edit(tmp_path, kind):
    site, task = tmp_path / "site", tmp_path / "op"
    root = site / "orchestrator" if kind == "wheel" else site
    shutil.copytree(REPOSITORY / "orchestrator", site / "orchestrator")
    shutil.copytree(REPOSITORY / "templates", root / "templates", symlinks=kind == "checkout")
    shutil.copy(REPOSITORY / "copier.yml", root)

    def run(*words):
        # Without `site`, which would find the editable install first.
        folders = f"{site}:{sysconfig.get_path('purelib')}"
        variables = os.environ | {"PYTHONPATH": folders, "XDG_DATA_HOME": str(tmp_path / "data")}
        subprocess.run([sys.executable, "-S", "-m", *words], cwd=tmp_path, env=variables, check=True)
        return yaml.safe_load((task / ".copier-answers.yml").read_text())

    if kind == "checkout":
        commit_all(site)
    before = run("orchestrator", "new", "op", "--dtypes", "float16", "--defaults")
    assert (before["_src_path"] == str(site)) == (kind == "checkout")
    edit(task / KERNEL, ADD, f"{ADD}  // Mine.")
    commit_all(task)

    append(next(root.glob("templates/*/ascendc_op/op_kernel/*.asc.jinja")), "// New in the template.\n")
    commit_all(site) if kind == "checkout" else run("orchestrator", "setup", "templates")
    after = run("copier", "update", "op", "--defaults")
    assert "// Mine." in (task / KERNEL).read_text()
    assert (task / KERNEL).read_text().endswith("// New in the template.\n")
    assert (after["dtypes"], after["_commit"] in before["_commit"]) == ("float16", False)
