"""The options that choose where to run."""

import argparse

from orchestrator.options import TARGETS


def add_target_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--target", choices=TARGETS, help="default: auto, the NPU if there is one, else the emulator"
    )
    parser.add_argument("--device", metavar="N", type=int, help="which of the visible cards (default: 0)")
