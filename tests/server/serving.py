"""A real server on the loopback interface."""

import threading
from contextlib import contextmanager

from propaganda_detection.server.listening import create_server, listen, url_of


@contextmanager
def serving(app):
    """Gives the application's address."""
    with listen("127.0.0.1", 0) as listener:
        server, address = create_server(app, listener), url_of(listener)
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield address
        finally:
            server.should_exit = True
            thread.join()
