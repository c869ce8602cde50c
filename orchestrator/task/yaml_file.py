"""Reads a YAML or JSON file as people save it."""

from pathlib import Path
from typing import Any

from orchestrator.errors import UsageError
from orchestrator.files import decode_text, read_source
from orchestrator.limits import LARGEST_SETTINGS, MOST_SETTINGS


def load_yaml(path: Path) -> dict[str, Any]:
    import yaml

    text = decode_text(read_source(path, LARGEST_SETTINGS))
    try:
        # JSON is YAML, except for the tabs that may indent it.
        raw = _load(text.expandtabs() if path.suffix == ".json" else text)
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f"{path}:{mark.line + 1}" if mark else path
        problem = getattr(error, "problem", None) or error
        hint = (
            "Use spaces, not tabs."
            if r"'\t'" in str(problem)
            else "Check the indentation, brackets and quotes. A value that holds ': ' needs quotes."
        )
        raise UsageError(f"{where}: not valid YAML: {problem}.", hint) from error
    if not isinstance(raw, dict | None):
        raise UsageError(f"{path} does not hold keys and values.", "docs/tasks.md shows an example.")
    return {key: value for key, value in (raw or {}).items() if isinstance(key, str)}


def _load(text: str) -> Any:
    import yaml

    loader = yaml.SafeLoader(text)
    root = loader.get_single_node()
    waiting, count = [root], 0
    while waiting:
        if (count := count + 1) + len(waiting) > MOST_SETTINGS:
            raise ValueError(f"with its aliases written out, it has more than {MOST_SETTINGS:,} values")
        node = waiting.pop()
        if isinstance(node, yaml.SequenceNode):
            waiting += node.value
        elif isinstance(node, yaml.MappingNode):
            waiting += [part for pair in node.value for part in pair]
    return root and loader.construct_document(root)
