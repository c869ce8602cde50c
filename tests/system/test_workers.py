"""The one protocol of all workers."""

import os
import subprocess
import sys

import pytest
from sample_jobs import Echoed, EchoJob
from support import REPOSITORY

from orchestrator import Event, UsageError
from orchestrator.system.jobs import Progress
from orchestrator.system.wire import Inbox
from orchestrator.system.workers import Worker

BEGUN = Progress(Event("", "", "note", "begun"))


def start(text, **settings):
    variables = os.environ | {"PYTHONPATH": str(REPOSITORY / "tests/helpers")}
    return Worker(EchoJob(text=text), Echoed, env=variables, **settings)


@pytest.mark.parametrize(
    "text", ["", "not UTF-8: \udcb5\n", "long" * 1_000_000], ids=["empty", "path", "long"]
)
def test_messages_arrive_whole_and_in_order(text):
    with start(text, stdout=subprocess.DEVNULL) as worker:
        assert list(worker.messages()) == [BEGUN, Echoed(text)]


def test_what_is_printed_is_no_message_and_a_wrapper_passes_the_channel_on():
    wrapper = [sys.executable, "-c", "import subprocess, sys; subprocess.run(sys.argv[1:])"]
    answer, completed = start("text", wrap=lambda command: [*wrapper, *command]).answer()
    assert answer == Echoed("text")
    assert completed.output == """{"type": "Echoed", "text": "only printed"} ''\n"""


def test_an_error_comes_back_as_itself():
    error = start("refuse").answer()[0].as_error()
    assert (type(error), error.message, error.hint) == (UsageError, "Refused.", "Ask for less.")


def test_a_crash_leaves_no_answer():
    answer, completed = start("crash").answer()
    assert (answer, completed.returncode) == (None, -6)


def test_a_line_without_the_token_is_refused():
    inbox = Inbox(int, b"token")
    assert [*inbox.add(b"token1\ntok"), *inbox.add(b"en2\n")] == [1, 2]
    with pytest.raises(ValueError, match="not the sender's"):
        list(inbox.add(b"3\n"))
