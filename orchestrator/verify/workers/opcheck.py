"""Runs torch.library.opcheck on the task's operators, with the arguments that ModelNew gives them."""

from collections.abc import Sequence
from typing import Any

import torch

from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import SETUP_SECONDS, Began, Opchecked, VerifyJob
from orchestrator.verify.workers import tensors
from orchestrator.verify.workers.kernels import OnOwnOperator, qualified_name
from orchestrator.verify.workers.session import Session
from orchestrator.verify.workers.variants import load_inputs


def check_operators(job: VerifyJob, channel: Channel) -> None:
    session = Session(job, channel)
    for case in job.cases:
        session.start_case(case)
        channel.send(Began("running ModelNew", job.timeout, case))
        for name, (operator, arguments, keywords) in _first_calls(session, case).items():
            channel.send(Began(f"checking {name}", job.timeout + SETUP_SECONDS, case))
            with torch.enable_grad():
                results = torch.library.opcheck(
                    _overload(operator, arguments, keywords), arguments, keywords, raise_exception=False
                )
            failures = [
                f"{test}: {_first_line(result)}" for test, result in results.items() if result != "SUCCESS"
            ]
            channel.send(Opchecked(name, failures))


def _first_calls(session: Session, case: int) -> dict[str, tuple[Any, tuple[Any, ...], dict[str, Any]]]:
    calls = {}

    def record(operator: Any, arguments: Sequence[Any], keywords: dict[str, Any]) -> Any:
        if (name := str(qualified_name(operator))) not in calls:
            calls[name] = operator, *tensors.map_tensors((tuple(arguments), keywords), _copy)
        return operator(*arguments, **keywords)

    inputs = tensors.to_device(load_inputs(session.job, case, 0), session.job.device)
    with OnOwnOperator(session.own_operators, record):
        session.call(inputs)
    return calls


def _copy(tensor: torch.Tensor) -> torch.Tensor:
    return tensors.keeping_layout(tensor.detach(), torch.clone)


def _overload(operator: Any, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if isinstance(operator, torch._ops.OpOverload):
        return operator
    return getattr(
        operator, torch._C._jit_resolve_packet(operator._qualified_op_name, *arguments, **keywords)
    )


def _first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0]
