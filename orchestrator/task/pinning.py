"""What a task is judged against: every file that a loop may not edit."""

import hashlib
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from orchestrator.model.errors import UsageError
from orchestrator.model.findings import Finding
from orchestrator.system.files import is_file, printable, read_source, user_path
from orchestrator.system.git import GitError, git, require_git
from orchestrator.task.model import Task
from orchestrator.task.settings import Settings, settings_in
from orchestrator.task.sources import Sources, is_copied, sidecars_of
from orchestrator.task.yaml_file import parse_yaml

_LINK_MODE = "120000"
_SUBMODULE_MODE = "160000"
_LARGEST_LFS_POINTER = 1024


def judge_digest(task: Task, sources: Sources, accuracy: str | None) -> str:
    hasher = hashlib.sha256((accuracy or task.options.accuracy or "default").encode())
    for name, path in sorted(_fixed_files(task, sources).items()):
        hasher.update(b"\0%b\0%b" % (os.fsencode(name), hashlib.sha256(read_source(path)).digest()))
    return f"sha256:{hasher.hexdigest()}"


def find_commit(folder: Path, revision: str) -> str:
    require_git("pinning needs it")
    try:
        return git(folder, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    except GitError as error:
        raise UsageError(
            f"{folder} cannot be pinned to {revision!r}: {error.message}",
            "Commit the task to git, and give a commit, tag or branch that holds it.",
        ) from error


def baseline_commit(folder: Path) -> str | None:
    """The first that has its task.yaml."""
    require_git("pinning needs it")
    try:
        commits = git(folder, "log", "--topo-order", "--format=%H", "--", "task.yaml").split()
    except GitError:
        return None
    return commits[-1] if commits else None


def pinned_settings(location: str | Path, revision: str | None) -> Settings | None:
    """Those of the revision, if task.yaml is no longer as it was there.

    The run will fail for that change, so nothing that the file now says may stop it from getting so far.
    """
    folder = user_path(location)
    if revision is None or not os.path.isdir(folder):  # noqa: PTH112
        return None
    commit, top = find_commit(folder, revision), Path(git(folder, "rev-parse", "--show-toplevel"))
    path = folder / "task.yaml"
    entry = _listing(top, commit, [path]).get(path)
    if entry and entry[0] == _LINK_MODE:
        if not _has_content(path, *entry, top):
            return Settings()
        behind = user_path(path)
        if (entry := _listing(top, commit, [behind]).get(behind)) is None:
            return None  # It is in no commit.
    if entry is None:
        return Settings() if is_file(path) else None
    if is_file(path) and _has_content(path, *entry, top):
        return None
    try:
        return settings_in(parse_yaml(os.fsencode(git(top, "cat-file", "blob", entry[1])), path), path)
    except UsageError:
        return Settings()


def changes_since(commit: str, task: Task, sources: Sources) -> list[Finding]:
    top = Path(git(task.directory, "rev-parse", "--show-toplevel"))
    present = set(_fixed_files(task, sources).values())
    present |= {real for real in map(user_path, present) if real.is_relative_to(top)}
    wanted = [task.directory, *(path for path in present if not path.is_relative_to(task.directory))]
    listed = _listing(top, commit, wanted)
    links = [path for path, (mode, _) in listed.items() if mode == _LINK_MODE]
    behind = [user_path(path) for path in links if is_fixed(task, task.relative(path))]
    listed |= _listing(top, commit, behind)
    pinned = {path: entry for path, entry in listed.items() if entry[0] != _SUBMODULE_MODE}
    submodules = listed.keys() - pinned.keys()  # Their files are not in this commit.
    present = {path for path in present if submodules.isdisjoint(path.parents)}
    changes = dict(_differences(task, present, pinned, top))
    # It says what is editable, so nothing else is known until it is as it was.
    settings = task.directory / "task.yaml"
    return [
        Finding(
            kind="pinned_file_changed",
            message=f"It was {change} since {commit[:12]}, and is not among the files that may be edited.",
            hint="Delete it."
            if change == "added"
            else f"Restore it with `git checkout {commit[:12]} -- FILE`.",
            file=printable(Path(os.path.relpath(path, task.directory))),
        )
        for path, change in sorted(changes.items())
        if path == settings or settings not in changes
    ]


def _listing(top: Path, commit: str, paths: Iterable[Path]) -> dict[Path, tuple[str, str]]:
    """The mode and the hash of each file at or below them."""
    inside = [path for path in paths if path.is_relative_to(top)]
    lines = git(top, "ls-tree", "-r", "-z", commit, "--", *inside).split("\0") if inside else []
    entries = (re.split(r"[ \t]", line, maxsplit=3) for line in lines if line)
    return {top / name: (mode, blob) for mode, _, blob, name in entries}


def changed_meanwhile() -> Finding:
    return Finding(
        kind="pinned_file_changed",
        message="A file that may not be edited was changed while the task waited for its turn.",
        hint="Run the command again to learn which.",
    )


def _differences(
    task: Task, present: set[Path], pinned: Mapping[Path, tuple[str, str]], top: Path
) -> Iterator[tuple[Path, str]]:
    for path in present - pinned.keys():
        if pinned.keys().isdisjoint(path.parents):  # Otherwise a link to a folder is pinned.
            yield path, "added"
    for path, (mode, blob) in pinned.items():
        # A folder, or a link to nothing, does not take a file's place.
        if not (os.path.lexists(path) if mode == _LINK_MODE else is_file(path)):
            name = task.relative(path)
            if is_fixed(task, name) and (is_copied(name) or name in task.data_files):
                yield path, "deleted"
            continue
        is_fixed_link = mode == _LINK_MODE and is_fixed(task, task.relative(path))
        if (path in present or is_fixed_link) and not _has_content(path, mode, blob, top):
            yield path, "changed"


def _has_content(path: Path, mode: str, blob: str, top: Path) -> bool:
    """git is not asked, because its index and its filters can be made to say anything."""
    is_link = mode == _LINK_MODE and path.is_symlink()
    if not (is_link or is_file(path)):
        return False
    content = os.fsencode(path.readlink()) if is_link else read_source(path)
    algorithm = hashlib.sha1 if len(blob) == 40 else hashlib.sha256
    forms = [content] if b"\0" in content else [content, content.replace(b"\r\n", b"\n")]
    if any(algorithm(b"blob %d\0%b" % (len(form), form)).hexdigest() == blob for form in forms):
        return True
    is_small = int(git(top, "cat-file", "-s", blob)) <= _LARGEST_LFS_POINTER
    pointer = f"oid sha256:{hashlib.sha256(content).hexdigest()}"
    return is_small and pointer in git(top, "cat-file", "blob", blob).split("\n")[1:]


def _fixed_files(task: Task, sources: Sources) -> dict[str, Path]:
    return {name: path for name, path in sources.files.items() if is_fixed(task, name)}


def is_fixed(task: Task, name: str) -> bool:
    if name in ("task.yaml", task.relative(task.reference), *task.data_files, *sidecars_of(task)):
        return True
    editable = task.editable_files or (task.relative(task.kernel), task.project_dir)
    path = PurePosixPath(name)
    # Editors and tools leave files whose names start with a dot.
    return not (path.name.startswith(".") or any(map(path.is_relative_to, editable)))
