"""Correct a model's spans on a page, and keep the decisions as labels."""

import argparse

from propaganda_detection.processing.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    pass


def run(arguments: argparse.Namespace) -> int:
    raise InputError("this command is not built yet")
