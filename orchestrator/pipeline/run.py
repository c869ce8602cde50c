"""A run, from top to bottom."""

from functools import partial

from orchestrator.model.results import Run
from orchestrator.pipeline import stages
from orchestrator.pipeline.context import RunContext

STAGES = {
    "lint": stages.lint,
    "reference": stages.reference,
    "build": stages.build,
    "package": stages.package,
    "verify": stages.verify,
    "profile": stages.profile,
    "accept": stages.accept,
}
"""A command names those that it wants. They run in this order, until one finds an error."""


def run_stages(context: RunContext) -> Run:
    assert context.record.run.stages.keys() <= STAGES.keys()
    with context.locks:
        for name, stage in STAGES.items():
            context.record.stage(name, partial(stage, context))
    stages.check_constraints(context)
    stages.complete_checklist(context)
    return context.record.conclude()
