"""Serve a paste box and an HTTP API on this machine."""

import argparse
import signal
import sys
from importlib.util import find_spec

from propaganda_detection.cli.models import add_model_arguments, load_detector
from propaganda_detection.cli.notices import showing_notices
from propaganda_detection.processing.errors import InputError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (127.0.0.1)")
    parser.add_argument("--port", type=int, default=8000, help="0 takes any free port (8000)")
    add_model_arguments(parser)


def run(arguments: argparse.Namespace) -> int:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise InputError(
            "the server needs the serve extra; "
            'in the project\'s folder, run: pip install ".[serve]"'
        )
    from propaganda_detection.server.listening import create_server, is_local, listen, url_of

    # The port comes first, so that a taken one is reported before the model loads.
    with listen(arguments.host, arguments.port) as listener, showing_notices():
        server = create_server(load_detector(arguments), listener)
        if not is_local(listener):
            print(
                "propaganda: warning: other machines can reach this address, "
                "and the server has no password or encryption",
                file=sys.stderr,
            )
        # uvicorn raises the signal again once it has shut down. As a KeyboardInterrupt, that would
        # wait for a model call, which cannot be interrupted and may take minutes.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        print(f"Open {url_of(listener)} in a browser. Ctrl+C stops the server.", file=sys.stderr)
        server.run([listener])
    return 0
