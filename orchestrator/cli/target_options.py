"""The options that several commands share."""

import argparse
from dataclasses import fields

from orchestrator.model.options import STARTS, TARGETS, Options


def add_target_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", choices=TARGETS, help="default: auto, the NPU if there is one, else the emulator"
    )
    parser.add_argument("--device", metavar="N", type=int, help="which of the visible cards (default: 0)")


def add_cann_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--cann", metavar="RELEASE", help="warn of names that are newer (default: the oldest for the chip)"
    )


def add_start_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--start",
        choices=STARTS,
        help="for estimates only: after a like call (the default), with L2 cleared, or as a first launch",
    )


def add_build_options(parser: argparse.ArgumentParser) -> None:
    add_cann_option(parser)
    parser.add_argument("--jobs", metavar="N", type=int, help="most jobs at once (default: one per core)")
    parser.add_argument(
        "--no-compile-check",
        dest="compile_check",
        action="store_false",
        default=None,
        help="do not take Triton kernels through Ascend's compiler",
    )


def add_remote_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--remote", metavar="[USER@]HOST[:PORT]", help="run there, over SSH")
    parser.add_argument(
        "--remote-workdir", metavar="DIR", help="where the copy goes (default: the cache there)"
    )
    parser.add_argument(
        "--remote-python", metavar="PATH", help="the interpreter there that has the orchestrator"
    )


def options_of(args: argparse.Namespace) -> Options:
    return Options(**{field.name: getattr(args, field.name, None) for field in fields(Options)})
