"""Computes a case again, with other values for the parameters that start as all zeros or all ones."""

import torch

from orchestrator.system.jobs import Channel
from orchestrator.verify.protocol import SETUP_SECONDS, Began, VerifyJob
from orchestrator.verify.workers import models, tensors, weights
from orchestrator.verify.workers.reference import facts_of, imported_reference
from orchestrator.verify.workers.reference_model import Reference
from orchestrator.verify.workers.variants import load_inputs


def expect_with_varied_weights(job: VerifyJob, channel: Channel) -> None:
    """The job's one case gives the inputs."""
    (case,), number = job.cases, job.first_free_case
    with imported_reference(job, channel) as module:
        channel.send(
            Began("running Model with other weights", max(job.timeout, SETUP_SECONDS), may_fail=True)
        )
        model = models.construct(job, module, models.init_arguments(job))
        varied = weights.neutral_parameters(model)
        for weight in varied.values():
            # A matrix gets one value throughout, since ModelNew may keep it transposed.
            shape = weight.shape if weight.squeeze().dim() < 2 else ()
            # Sixteenths, which every dtype holds exactly.
            weight += (torch.randint(4, 13, shape) / 16).to(weight)
        inputs = load_inputs(job, case, 0)
        expected = Reference(job, model).expect(inputs)
        tensors.save(inputs, job.data_file("inputs-0", number))
        tensors.save(expected, job.expected_file(number, 0))
        tensors.save(
            {name: weight.cpu() for name, weight in varied.items()}, job.data_file("weights", number)
        )
        channel.send(facts_of(job, number, inputs, expected))
