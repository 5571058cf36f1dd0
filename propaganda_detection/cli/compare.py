"""Compare the rates of a finished run by group and over time."""

import argparse

from propaganda_detection.processing.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    raise InputError("this command is not built yet")
