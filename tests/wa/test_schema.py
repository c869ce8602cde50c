import json

import jsonschema
import pytest
from support import ADD, KERNEL, REPOSITORY, edit, orchestrate

from orchestrator.model.results import json_schema

SHIPPED = json.loads((REPOSITORY / "docs/result.schema.json").read_text())


def test_the_shipped_schema_is_current():
    assert json_schema() == SHIPPED, "docs/architecture.md says how to write it anew"


@pytest.mark.parametrize(
    ("command", "statement"),
    [("lint", ADD), ("accept", ADD), ("verify", ADD.replace("Add", "Div")), ("build", "error")],
)
def test_real_results_fit_it(task, command, statement):
    edit(task / KERNEL, ADD, statement)
    result = json.loads(orchestrate(command, task, "--json").stdout)
    jsonschema.validate(result, SHIPPED)
    result["runs"][0]["outcome"] = "passed"
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(result, SHIPPED)
