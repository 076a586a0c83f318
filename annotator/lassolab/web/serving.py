"""Listening on a port, and the link that leads there."""

import asyncio
import errno
import ipaddress
import os
import socket
import sys
import threading
from pathlib import Path

import psutil
import uvicorn

from lassolab.core import InputError
from lassolab.study.file import StudyFile
from lassolab.web.app import App
from lassolab.web.connection import LimitedConnection

_BACKLOG = 4096
_KEEP_ALIVE_SECONDS = 130  # longer than Caddy's, or it would send on a connection that is closing
_SHUTDOWN_SECONDS = 5
_RESTORE_SECONDS = 5
_OPEN_FILES = 10_240  # the most that macOS grants


def listen(host: str, port: int) -> socket.socket:
    """Open the port. Browsers that connect from now on wait until `serve` begins."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server(
            (host, port), family=family, backlog=_BACKLOG, dualstack_ipv6=host == "::"
        )
    except (OSError, TypeError, ValueError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            raise InputError(f"Port {port} is in use. Choose another with --port.") from error
        raise InputError(f"Cannot listen on {host}, port {port}: {error}") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # connections inherit it
    return listener


def origins(host: str, port: int) -> list[str]:
    """The addresses at which browsers reach a port, the likeliest first."""
    hosts = (_network_addresses() or ["127.0.0.1"]) if host in ("0.0.0.0", "::") else [host]
    return [f"http://[{each}]:{port}" if ":" in each else f"http://{each}:{port}" for each in hosts]


class _RestoringServer(uvicorn.Server):
    """Notices a replaced file even if no request follows: every few seconds, and as it stops."""

    def __init__(self, config: uvicorn.Config, app: App) -> None:
        super().__init__(config)
        self._app = app
        config.callback_notify, config.timeout_notify = app.restore, _RESTORE_SECONDS

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await super().shutdown(sockets)
        await self._app.restore()


class Server:
    """Serves one study. Making it checks that the study can be served."""

    def __init__(self, study: StudyFile) -> None:
        app = App(study)
        config = uvicorn.Config(
            app,
            http=LimitedConnection,
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,  # it would hold addresses, the key and platform ids
            proxy_headers=False,
            server_header=False,
            backlog=_BACKLOG,
            timeout_keep_alive=_KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        self._server = _RestoringServer(config, app)

    def run(self, listener: socket.socket) -> None:
        """Answer browsers until the process is interrupted."""
        if sys.platform == "win32":
            from lassolab.web.windows_loop import new_event_loop

            with asyncio.Runner(loop_factory=new_event_loop) as runner:
                runner.run(self._server.serve([listener]))
        else:
            import resource

            # Each browser holds a connection, and the usual limit is 256.
            soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
            resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, min(hard, _OPEN_FILES)), hard))
            self._server.run([listener])

    def stop_at_end_of(self, pipe: int) -> None:
        """Stop when a pipe closes, as it does when the program at its other end goes."""
        # On Windows, a library that looks at stdin as it loads would wait for this read to end.
        own = os.dup(pipe)
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), pipe)

        def wait() -> None:
            while os.read(own, 1024):  # a buffered read would hold a lock while Python exits
                pass
            os.close(own)
            self._server.should_exit = True

        threading.Thread(target=wait, daemon=True).start()


def _network_addresses() -> list[str]:
    """This computer's addresses, the busiest first: a virtual machine's network is mostly idle."""
    links = psutil.net_if_stats()
    traffic = psutil.net_io_counters(pernic=True)
    found = [
        (traffic[name].bytes_recv if name in traffic else 0, ipaddress.ip_address(entry.address))
        for name, entries in psutil.net_if_addrs().items()
        for entry in entries
        if entry.family == socket.AF_INET and name in links and links[name].isup
    ]
    busiest_first = [address for _, address in sorted(found, reverse=True)]
    return [str(each) for each in busiest_first if not (each.is_loopback or each.is_link_local)]
