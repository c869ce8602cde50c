"""The options that several commands share."""

import argparse

from orchestrator.options import TARGETS


def add_target_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", choices=TARGETS, help="default: auto, the NPU if there is one, else the emulator"
    )
    parser.add_argument("--device", metavar="N", type=int, help="which of the visible cards (default: 0)")


def add_build_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--jobs", metavar="N", type=int, help="most jobs at once (default: one per core)")
    parser.add_argument(
        "--no-compile-check",
        dest="compile_check",
        action="store_false",
        default=None,
        help="do not take Triton kernels through Ascend's compiler",
    )
