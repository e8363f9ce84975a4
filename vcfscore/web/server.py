"""Serving the page on loopback until the process is stopped."""

import logging
from collections.abc import Callable
from contextlib import closing
from typing import Any

from waitress.server import create_server

from vcfscore.config import Settings
from vcfscore.errors import VcfscoreError
from vcfscore.web.app import application
from vcfscore.web.jobs import Jobs

_HOST = "127.0.0.1"


def serve(settings: Settings, port: int, most_bytes: int, on_ready: Callable[[str], None]) -> None:
    """Port 0 takes a free one. `on_ready` is given the page's address."""
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)
    with closing(Jobs()) as jobs:
        app = application(settings, jobs, most_bytes)
        try:
            server: Any = create_server(
                app, host=_HOST, port=port, max_request_body_size=most_bytes + 1
            )
        except OSError as error:
            raise VcfscoreError(
                f"port {port}: {error.strerror}; give another with --port, or 0 for any free one"
            ) from None
        with closing(server):
            on_ready(f"http://{_HOST}:{server.effective_port}/")
            server.run()
