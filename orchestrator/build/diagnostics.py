"""Turns the output of CMake, the compilers and the linker into findings at the user's own lines."""

import itertools
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from orchestrator.model.findings import Finding
from orchestrator.model.unchecked_code import unsupported
from orchestrator.system import disk
from orchestrator.system.process import Completed
from orchestrator.task.workspace import Workspace

_MOST_FINDINGS = 5
_LONGEST_MESSAGE = 600
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_PLACE = re.compile(r"^(?:In file included from | +from )?(?P<file>[^\s:][^:]*):(?P<line>\d+)(?::\d+)?[:,]")
_ERROR = re.compile(r"^(?P<place>[^\s:].*?): (?:fatal )?error: (?P<message>.*)")
_ANY_DIAGNOSTIC = re.compile(r": (?:(?:fatal )?error|warning|note): |^\[\d+/\d+\] |^FAILED: ")
_NEXT_DIAGNOSTIC = re.compile(r": (?:(?:fatal )?error|warning): |^\[\d+/\d+\] |^FAILED: ")
# A rule of the emulator's that its headers apply while compiling.
_BROKEN_RULE = re.compile(
    r"static assertion failed\b.*?'?: (?P<message>[^':]*?\.) (?P<hint>.*) \[(?P<kind>\w+)\]$"
)
_SOURCE_LINE = re.compile(r"^ +\d+ \| (.*)")
_LINK_ERROR = re.compile(
    r"(undefined reference to .*|undefined symbol: .*|multiple definition of [^;]*|cannot find -l[^\s:]+)"
)
_CMAKE_ERROR = re.compile(
    r"^CMake Error(?: at (?P<file>.+?):(?P<line>\d+)[^\n]*| in [^\n]*|:)(?P<message>[^\n]*(?:\n(?: .*|$))*)",
    re.M,
)
_CMAKE_CALLER = re.compile(r"^  (?P<file>.+?):(?P<line>\d+) \(", re.M)
_NOT_THE_KERNELS_FAULT = {
    # After a colon, as errors of the system come, and not where a compiler quotes a string of the task's.
    rf"(?<=: )'?({disk.NO_ROOM_WORDS})": "Free some space in the cache and in TMPDIR.",
    r"Killed signal terminated program|virtual memory exhausted|out of memory allocating": "Lower --jobs.",
    r"Could NOT find Python3?\b.*|Python\.h: No such file": "Install Python's headers, such as python3-dev.",
    r'package configuration file provided by "ASC"': "Install the CANN toolkit, 8.5 or later.",
    r"FindASC\.cmake": "Two CANN installs may be mixed. Source one set_env.sh, in a fresh shell.",
    r"(?i)error: (unsupported|invalid|unknown)[^\n]*(npu-arch|dav-\d+)[^\n]*": "Install a later CANN.",
    r"Your installed Caffe2 version uses CUDA": "Install a CPU-only torch; the README says how.",
    r"(?<=/)torch/include/[^\n]*C\+\+20 (onwards|or later)": (
        "This torch needs C++20. Set CMAKE_CXX_STANDARD to 20 (in a scaffolded task, `copier update` does), "
        "or install torch 2.13 or older."
    ),
}
_HINTS = {
    r"CastIntrinsicsImpl": "This chip has no such conversion. Go through float or half, in two casts.",
    r"cast between floating and unsigned": "Convert through int32_t or int64_t, or compute it on the host.",
    r"(half|bf16|bfloat16)[^\n]*(not allowed|not support)|not support bf16": "Use float scalars.",
    r"^undefined (reference|symbol)": (
        'Check that the target has every source, and that all agree on `extern "C"`.'
    ),
}

UsersPath = Callable[[str], str | None]
"""The user's name for a file that a tool reported, or None if it is not one of theirs."""
MissingApi = Callable[[str], str | None]
"""Names what the toolchain lacks, given the message and notes of an error that is due to that."""


@dataclass(frozen=True)
class _Error:
    kind: str
    message: str
    file: str | None = None
    line: int | None = None
    source_line: str = ""
    notes: str = field(default="", compare=False)
    """The tool's lines after the message."""

    @property
    def text(self) -> str:
        return f"{self.message}\n{self.notes}"


def findings_from_failure(
    completed: Completed, workspace: Workspace, missing_api: MissingApi
) -> list[Finding]:
    output = _COLOUR.sub("", completed.output)
    if completed.timed_out:
        message = "The build did not end within an hour."
        return [Finding(kind="build_timeout", message=message, hint="See the log.")]
    for pattern, hint in _NOT_THE_KERNELS_FAULT.items():
        if match := re.search(pattern, output):
            message = f"The build failed: {match[0]}"
            return [Finding(kind="environment", source="infra", message=message, hint=hint)]

    lines = output.splitlines()
    errors = [
        *_cmake_errors(output, workspace),
        *_link_errors(lines),
        *_compile_errors(lines, workspace.task_path),
    ]
    is_at_a_line = any(error.kind == "compile_error" and error.line for error in errors)
    if not is_at_a_line and (
        full := disk.full_disk(disk.used_folders(workspace.root), least_bytes=disk.NEARLY_FULL_BYTES)
    ):
        return [Finding(kind=full.kind, source="infra", message=full.message, hint=full.hint)]
    errors = list(dict.fromkeys(errors)) or [_Error("build_error", "\n".join(lines[-8:]))]
    own = [_finding(error, workspace) for error in errors if not missing_api(error.text)]
    return _gaps(errors, missing_api) or own[:_MOST_FINDINGS]


def findings_in_compile(output: str, users_path: UsersPath, missing_api: MissingApi) -> list[Finding]:
    """What the toolchain lacks, if that is why a compiler failed, or else the rules that were broken."""
    errors = list(_compile_errors(output.splitlines(), users_path))
    return _gaps(errors, missing_api) or [rule for error in errors if (rule := _broken_rule(error))]


def _gaps(errors: list[_Error], missing_api: MissingApi) -> list[Finding]:
    # What follows a missing API is usually its consequence, and says nothing about the kernel. g++ may
    # complain of the first bad line in other words before it names what it does not know.
    on_first_line = [
        error for error in errors if (error.file, error.line) == (errors[0].file, errors[0].line)
    ]
    if not any(missing_api(error.text) for error in on_first_line):
        return []
    first_uses: dict[str, _Error] = {}
    for error in errors:
        if name := missing_api(error.text):
            first_uses.setdefault(name, error)
    return [unsupported(name, error.file, error.line) for name, error in first_uses.items()][:_MOST_FINDINGS]


def _compile_errors(lines: list[str], users_path: UsersPath) -> Iterator[_Error]:
    for index, line in enumerate(lines):
        error = _ERROR.match(line)
        if error is None or error["place"] in ("collect2", "ninja") or _LINK_ERROR.search(line):
            continue
        file, number = _users_place(lines, index, users_path)
        own = _PLACE.match(line)
        quoted = _SOURCE_LINE.match(lines[index + 1]) if index + 1 < len(lines) else None
        is_users_line = own is not None and users_path(own["file"]) is not None
        source_line = quoted[1] if quoted and is_users_line else ""
        notes = itertools.takewhile(lambda each: not _NEXT_DIAGNOSTIC.search(each), lines[index + 1 :])
        yield _Error("compile_error", error["message"], file, number, source_line, "\n".join(notes))


def _users_place(lines: list[str], index: int, users_path: UsersPath) -> tuple[str | None, int | None]:
    """The error's own line, or else the user's line that led into a header.

    g++ lists that before the error, and clang in notes after it.
    """
    start = index
    while start > 0 and not _ANY_DIAGNOSTIC.search(lines[start - 1]):
        start -= 1
    end = next((i for i in range(index + 1, len(lines)) if _ERROR.match(lines[i])), len(lines))
    before = lines[start:index]
    instantiations = [line for line in before if "required from" in line]
    for line in [lines[index], *instantiations, *lines[index + 1 : end], *before]:
        place = _PLACE.match(line)
        if place and (file := users_path(place["file"])):
            return file, int(place["line"])
    return None, None


def _link_errors(lines: list[str]) -> Iterator[_Error]:
    return (_Error("link_error", match[1]) for line in lines if (match := _LINK_ERROR.search(line)))


def _cmake_errors(output: str, workspace: Workspace) -> Iterator[_Error]:
    for error in _CMAKE_ERROR.finditer(output):
        message = " ".join(error["message"].split())
        call_stack = output[error.end() :].partition("\n\n")[0]
        for place in (error, *_CMAKE_CALLER.finditer(call_stack)):
            if place["file"] and (file := workspace.task_path(str(workspace.project / place["file"]))):
                yield _Error("cmake_error", message, file, int(place["line"]))
                break
        else:
            yield _Error("cmake_error", message)


def _broken_rule(error: _Error) -> Finding | None:
    rule = _BROKEN_RULE.match(error.message)
    return rule and Finding(
        kind=rule["kind"], message=rule["message"], hint=rule["hint"], file=error.file, line=error.line
    )


def _finding(error: _Error, workspace: Workspace) -> Finding:
    if rule := _broken_rule(error):
        return rule
    message = error.message.replace(f"{workspace.root}/", "")
    if len(message) > _LONGEST_MESSAGE:
        message = f"{message[:_LONGEST_MESSAGE]}..."
    if error.source_line.strip():
        message += f"\n    {error.source_line.strip()}"
    hints = (hint for pattern, hint in _HINTS.items() if re.search(pattern, message))
    hint = next(hints, "The build log has the tool's full output.")
    return Finding(kind=error.kind, message=message, hint=hint, file=error.file, line=error.line)
