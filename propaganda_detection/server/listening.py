"""The socket, and the server on it."""

import ipaddress
import os
import signal
import socket
import sys

import uvicorn
from starlette.types import ASGIApp

from propaganda_detection.processing.errors import InputError
from propaganda_detection.server.guards import LOOPBACK_NAMES, answering_only_to

_GRACE_SECONDS = 3


def listen(host: str, port: int) -> socket.socket:
    """A listening socket. Port 0 takes any free port."""
    if not 0 <= port <= 65535:
        raise InputError(f"--port must be from 0 to 65535, not {port}")
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
    except (OSError, UnicodeError) as error:
        raise InputError(f"--host must be an address of this machine, not {host!r}") from error
    try:
        listener = socket.create_server(address, family=family)
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        options = "--port" if host == "127.0.0.1" else "--port or --host"
        raise InputError(
            f"cannot listen on {host}, port {port}: {cause}; choose another {options}"
        ) from error
    # asyncio sets this only on sockets of its own making. Without it, each answer waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def is_local(listener: socket.socket) -> bool:
    """Whether only this machine can connect."""
    return ipaddress.ip_address(listener.getsockname()[0]).is_loopback


def url_of(listener: socket.socket) -> str:
    """The address for a browser."""
    return f"http://{_host_of(listener)}:{listener.getsockname()[1]}"


def create_server(app: ASGIApp, listener: socket.socket) -> uvicorn.Server:
    """A server to start with `run([listener])`."""
    if is_local(listener):
        app = answering_only_to(sorted({*LOOPBACK_NAMES, _host_of(listener)}), app)
    config = uvicorn.Config(
        app,
        log_level="warning",
        server_header=False,
        headers=[("X-Content-Type-Options", "nosniff"), ("Cache-Control", "no-store")],
        ws="none",
        lifespan="off",
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    return uvicorn.Server(config)


def serve_until_stopped(app: ASGIApp, listener: socket.socket) -> None:
    """Say where the application is, and serve it until Ctrl+C."""
    if not is_local(listener):
        print(
            "propaganda: warning: other machines can reach this address, "
            "and the server has no password or encryption",
            file=sys.stderr,
        )
    # uvicorn raises the signal again once it has shut down. As a KeyboardInterrupt, that would
    # wait for the model's thread.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    print(f"Open {url_of(listener)} in a browser. Ctrl+C stops the server.", file=sys.stderr)
    create_server(app, listener).run([listener])


def _host_of(listener: socket.socket) -> str:
    host: str = listener.getsockname()[0]
    return f"[{host}]" if ":" in host else host
