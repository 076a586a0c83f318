"""An event loop for Windows that goes on listening when a browser gives up while connecting.

asyncio's own closes the listening socket for good if one accept fails. Its other loop can watch
only 512 sockets.
"""

import asyncio
import socket
import sys
from typing import Any

assert sys.platform == "win32"

_RETRY_SECONDS = 0.01


class _Proactor(asyncio.IocpProactor):
    def accept(self, listener: socket.socket) -> asyncio.Future[Any]:
        return asyncio.ensure_future(self._accept_next(listener))

    async def _accept_next(self, listener: socket.socket) -> Any:
        while True:
            try:
                return await super().accept(listener)
            except OSError:
                if listener.fileno() == -1:  # the server is stopping
                    raise
                await asyncio.sleep(_RETRY_SECONDS)


def new_event_loop() -> asyncio.AbstractEventLoop:
    """Make the loop."""
    loop = asyncio.ProactorEventLoop(_Proactor())
    loop.set_exception_handler(_pass_over_lost_connections)
    return loop


def _pass_over_lost_connections(loop: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
    """They would be logged with a traceback, which the researcher's window takes for trouble."""
    if not isinstance(context.get("exception"), OSError):
        loop.default_exception_handler(context)
