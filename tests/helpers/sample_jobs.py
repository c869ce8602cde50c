"""A job that a worker can import."""

import os
import sys

import msgspec

from orchestrator import Event, UsageError
from orchestrator.system.jobs import Job


class Echoed(msgspec.Struct, tag=True):
    text: str


class EchoJob(Job, kw_only=True):
    text: str

    def perform(self, channel):
        channel.tell(Event("", "", "note", "begun"))
        print('{"type": "Echoed", "text": "only printed"}', repr(sys.stdin.read()))
        if self.text == "refuse":
            raise UsageError("Refused.", "Ask for less.")
        if self.text == "crash":
            os.abort()
        return Echoed(self.text)
