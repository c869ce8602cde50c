"""The process that talks to Ray. Ray schedules and retries; we keep only a few pieces ahead of it."""

import contextlib
import itertools
import signal
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from orchestrator.executors import ray_cluster
from orchestrator.executors.messages import Done, Replies
from orchestrator.executors.packing import pack
from orchestrator.executors.ray_node import JobLost, perform_on_node
from orchestrator.executors.ray_placement import Piece, Resources, describe, pieces_of
from orchestrator.executors.returns import Receiver
from orchestrator.model.errors import ExitCode, InfraError
from orchestrator.model.events import Event, Listener, noting
from orchestrator.pipeline.output_folder import OutputFolder
from orchestrator.pipeline.reply import Reply, lost
from orchestrator.pipeline.task_job import TaskJob, runs_without_a_verdict
from orchestrator.system import process
from orchestrator.system.files import read_source
from orchestrator.system.installation import build_id, install_hint
from orchestrator.system.jobs import Channel, Failure, Job
from orchestrator.system.wire import decode, encode

_RETRIES = 3
_LOOK_SECONDS = 1.0
_AHEAD_PER_CORE = 2


class RayJob(Job, kw_only=True):
    jobs: list[TaskJob]
    out: str
    address: str
    at_once: int | None
    workdir: str | None
    original_variables: dict[str, str | None]
    """The variables that a private cluster changed, as its jobs must see them."""

    def perform(self, channel: Channel) -> None:
        with ray_cluster.joined(self.address, self.at_once):
            process.interrupt_once_on(signal.SIGTERM)  # Ray has put in a handler of its own.
            with contextlib.closing(_Driver(self, channel.tell).run(self.jobs)) as replies:
                for index, reply in replies:
                    channel.send(Done(index, reply))


@dataclass(frozen=True)
class _Sent:
    index: int
    position: int
    piece: Piece
    home: Path = Path()


class _Driver:
    def __init__(self, request: RayJob, listener: Listener) -> None:
        import ray

        self._ray: Any = ray
        out = OutputFolder(Path(request.out))
        self._out, self._request, self._listener = out, request, listener
        self._receiver = Receiver(out.path, out.for_run)
        self._function = self._ray.remote(max_retries=_RETRIES, retry_exceptions=[JobLost])(perform_on_node)
        self._sent: dict[Any, _Sent] = {}
        self._replies: dict[int, list[Reply | None]] = {}
        self._nodes: list[Resources] = []
        self._looked = 0.0

    def run(self, jobs: Sequence[TaskJob]) -> Replies:
        try:
            self._look_at_the_nodes()
            noting(self._listener)(f"running on Ray; nodes: {len(self._nodes)}")
            unsent = self._pieces(jobs, list(self._nodes))
            while True:
                cores = int(sum(node.get("CPU", 0) for node in self._nodes))
                room = (self._request.at_once or _AHEAD_PER_CORE * cores or 1) - len(self._sent)
                for sent in (taken := list(itertools.islice(unsent, max(room, 0)))):
                    self._submit(sent)
                if not (taken or self._sent):
                    return
                for ready in self._ray.wait(list(self._sent), timeout=_LOOK_SECONDS)[0] if self._sent else ():
                    self._collect(ready)
                self._look_at_the_nodes()
                yield from self._whole_jobs()
        except self._ray.exceptions.RayError as error:
            raise InfraError(f"The Ray cluster failed: {_last_line(error)}", kind="job_lost") from error
        finally:
            for reference in self._sent:
                self._ray.cancel(reference)

    def _pieces(self, jobs: Sequence[TaskJob], nodes: Sequence[Resources]) -> Iterator[_Sent]:
        for index, job in enumerate(jobs):
            pieces = pieces_of(job, nodes)
            self._replies[index] = [None] * len(pieces)
            yield from (_Sent(index, position, piece) for position, piece in enumerate(pieces))

    def _submit(self, sent: _Sent, built_on: str | None = None) -> None:
        """A piece that needs a card is built without one, and then run on the same node."""
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        piece = sent.piece
        if not piece.fits(self._nodes):
            self._settle(sent, self._unservable(piece))
            return
        builds_first = bool(piece.node and piece.device) and not built_on
        job = msgspec.structs.replace(piece.job, stops_at_the_device=builds_first)
        packed = pack(job, self._out.excluded(), self._request.workdir, piece.variant)
        resources = {**piece.node, **({} if builds_first else piece.device)}
        reference = self._function.options(
            name=f"{job.label} {job.options.arch or ''}".strip(),
            num_cpus=1,
            num_gpus=resources.pop("GPU", 0),
            resources=resources,
            scheduling_strategy=NodeAffinitySchedulingStrategy(built_on, soft=True)
            if built_on
            else "DEFAULT",
        ).remote(
            build_id(),
            encode(packed.parcel),
            {name: read_source(path) for name, path in packed.sources.items()},
            self._request.original_variables,
        )
        self._sent[reference] = _Sent(sent.index, sent.position, piece, packed.home)

    def _collect(self, reference: Any) -> None:
        sent = self._sent.pop(reference)
        try:
            line, files, host, node = self._ray.get(reference)
        except self._ray.exceptions.RayError as error:
            is_ours = any(sign in str(error) for sign in ("OtherVersion", "No module named"))
            hint = (
                install_hint("on every node, with the Python that runs Ray") if is_ours else "See Ray's logs."
            )
            self._settle(sent, lost(f"Ray could not run it: {_last_line(error)}", hint))
            return
        done: Done = decode(line, Done)
        if done.reply.status == "needs_device":
            self._submit(sent, built_on=node)
            return
        for name, data in files.items():
            self._receiver.write(name, data)
        self._settle(sent, self._receiver.localised(done, host, sent.home))

    def _look_at_the_nodes(self) -> None:
        """Ray would keep a piece waiting for ever, once the last node that can do it is gone."""
        if time.monotonic() - self._looked < _LOOK_SECONDS:
            return
        self._nodes = [node["Resources"] for node in self._ray.nodes() if node["Alive"]]
        self._looked = time.monotonic()
        for reference, sent in list(self._sent.items()):
            if not sent.piece.fits(self._nodes):
                self._ray.cancel(reference)
                reply = self._unservable(self._sent.pop(reference).piece)
                reply.status = "lost"
                self._settle(sent, reply)

    def _unservable(self, piece: Piece) -> Reply:
        return Reply(
            failure=Failure(
                f"No node of the cluster has {describe([piece.needs])}.",
                f"Its nodes have {describe(self._nodes)}. Add such a node, or change --arch or --target.",
                kind="device_mismatch" if piece.device else "environment",
            )
        )

    def _settle(self, sent: _Sent, reply: Reply) -> None:
        if reply.failure:
            if reply.failure.exit_code == ExitCode.USAGE:
                raise reply.failure.as_error()
            reply = Reply(status=reply.status, runs=runs_without_a_verdict(sent.piece.job, reply.failure))
        self._replies[sent.index][sent.position] = reply
        for run in reply.runs:
            text = f"{run.outcome} on {run.host}" if run.host else run.outcome
            self._listener(Event(f"{run.name} {run.arch or ''}".strip(), "", "note", text))

    def _whole_jobs(self) -> Iterator[tuple[int, Reply]]:
        for index in [index for index, replies in self._replies.items() if all(replies)]:
            replies = list(filter(None, self._replies.pop(index)))
            is_lost = any(reply.status == "lost" for reply in replies)
            runs = [run for reply in replies for run in reply.runs]
            yield index, Reply(status="lost" if is_lost else "done", runs=runs)


def _last_line(error: Exception) -> str:
    return str(error).strip().rpartition("\n")[2]
