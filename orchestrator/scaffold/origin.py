"""Where `copier update` finds the bundled templates again: always a commit of a git repository."""

import contextlib
import shutil
from functools import partial
from pathlib import Path

import platformdirs
import yaml

from orchestrator import __version__
from orchestrator.model.errors import InfraError
from orchestrator.scaffold.render import COPIER_NEEDS_GIT, bundled_root
from orchestrator.system.git import GitError, git, require_git
from orchestrator.system.installation import git_origin
from orchestrator.system.locks import locked

_TEMPLATES = ("copier.yml", "templates")
_git = partial(git, is_ours=True)


def template_origin() -> tuple[str, str]:
    """Copier's `_src_path` and `_commit`."""
    require_git(COPIER_NEEDS_GIT)
    if origin := git_origin():
        return f"git+{origin[0]}", origin[1]
    root = bundled_root()
    with contextlib.suppress(OSError, GitError):
        if (root / ".git").exists() and not _git(root, "status", "--porcelain", "--", *_TEMPLATES):
            return str(root), _git(root, "rev-parse", "HEAD")
    history = platformdirs.user_data_path("npu-orchestrator") / "templates"
    try:
        with locked(history, "the history of the templates", lambda _: None):
            return str(history), _commit_to(history, root)
    except (OSError, GitError) as error:
        raise InfraError(
            f"Cannot keep the templates in {history}: {error}",
            "Set XDG_DATA_HOME to a folder that you can write to.",
        ) from error


def record_origin(task: Path) -> None:
    path = task / ".copier-answers.yml"
    heading, _, answers = path.read_text(encoding="utf-8").partition("\n")
    source, commit = template_origin()
    recorded = yaml.safe_load(answers) | {"_src_path": source, "_commit": commit}
    path.unlink()  # Copier keeps the modes of the install, which may be read-only.
    path.write_text(f"{heading}\n{yaml.safe_dump(recorded, allow_unicode=True)}", encoding="utf-8")


def _commit_to(history: Path, root: Path) -> str:
    """A wheel has no history, so the user's data folder keeps each version that was used."""
    shutil.rmtree(history / "templates", ignore_errors=True)
    for source in (root / "copier.yml", *(root / "templates").rglob("*")):
        if source.is_file() and "__pycache__" not in source.parts:
            copy = history / source.relative_to(root)
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source, copy)
            copy.chmod(source.stat().st_mode & 0o111 | 0o644)  # The install may be read-only.
    _git(history, "init", "--quiet", "--template=")
    _git(history, "add", "--all", "--force")
    if _git(history, "status", "--porcelain"):
        author = ("-c", "user.name=npu-orchestrator", "-c", "user.email=")
        _git(history, *author, "commit", "--quiet", "--message", f"The templates of {__version__}")
    return _git(history, "rev-parse", "HEAD")
