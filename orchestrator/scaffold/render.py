"""Find a bundled template and run Copier on it."""

import re
from collections.abc import Mapping
from pathlib import Path

from orchestrator.model.errors import InfraError, UsageError
from orchestrator.system.git import require_git

COPIER_NEEDS_GIT = "Copier needs it to render a template"
_TEMPLATE_OF_BACKEND = {"ascendc": "ascendc_direct_invoke", "ttx": "triton_ttx"}
_PACKAGE_DIRECTORY = Path(__file__).resolve().parents[1]


def template_directory(backend: str) -> Path:
    if backend not in _TEMPLATE_OF_BACKEND:
        raise UsageError(
            f"Unknown backend {backend!r}.",
            f"Use --backend {' or '.join(_TEMPLATE_OF_BACKEND)}.",
        )
    return bundled_root() / "templates" / _TEMPLATE_OF_BACKEND[backend]


def bundled_root() -> Path:
    """What holds copier.yml and templates/: the package in a wheel, its parent in a checkout."""
    for root in (_PACKAGE_DIRECTORY, _PACKAGE_DIRECTORY.parent):
        if (root / "templates" / "questions.yml").is_file():
            return root
    raise InfraError("The templates are missing from this installation.", "Reinstall the package.")


def render(template: Path, empty_directory: Path, answers: Mapping[str, object], *, ask: bool) -> list[Path]:
    """Return the rendered files, relative to `empty_directory`. The questions check the answers."""
    require_git(COPIER_NEEDS_GIT)
    # Importing Copier takes 0.3 s, which no other command should pay.
    import copier
    from copier.errors import CopierAnswersInterrupt, CopierError

    try:
        copier.run_copy(str(template), empty_directory, data=dict(answers), defaults=not ask, quiet=True)
    except CopierAnswersInterrupt:
        raise KeyboardInterrupt from None
    except CopierError as error:
        raise InfraError(
            f"Copier could not render {template}: {error}", "Check Copier's version and its settings file."
        ) from error
    except ValueError as error:
        raise _refused_answer(error) from error
    return sorted(path.relative_to(empty_directory) for path in empty_directory.rglob("*") if path.is_file())


def _refused_answer(error: ValueError) -> UsageError:
    """A validator's first sentence says what is wrong, and the rest what to do."""
    text = re.sub(r"^Validation error for question '\w+': ", "", " ".join(str(error).split()))
    problem, _, advice = text.partition(". ")
    return UsageError(f"{problem.rstrip('.')}.", advice or "See `orchestrate new --help`.")
