"""Serve a paste box and an HTTP API on this machine."""

import argparse
from importlib.util import find_spec

from propaganda_detection.cli.models import add_model_arguments, load_detector
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.processing.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_address_arguments(parser)
    add_model_arguments(parser)


def add_address_arguments(parser: argparse.ArgumentParser, port: int = 8000) -> None:
    """Add `--host` and `--port`."""
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (127.0.0.1)")
    parser.add_argument("--port", type=int, default=port, help=f"0 takes any free port ({port})")


def require_server() -> None:
    """Name the extra, if it is missing. Call this before importing the server."""
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError(
            "the server needs the serve extra; "
            'in the project\'s folder, run: pip install ".[serve]"'
        )


def run(arguments: argparse.Namespace) -> int:
    require_server()
    from propaganda_detection.server.app import create_app
    from propaganda_detection.server.listening import listen, serve_until_stopped

    # The port comes first, so that a taken one is reported before the model loads.
    with listen(arguments.host, arguments.port) as listener, showing_notices():
        serve_until_stopped(create_app(load_detector(arguments)), listener)
    return 0
