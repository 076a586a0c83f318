"""A browser's connection, with the limits on a request's head that uvicorn's fast parser lacks."""

import asyncio

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from lassolab.web import limits


class LimitedConnection(HttpToolsProtocol):
    """Closes when a head is too long or too slow, which anyone without the key could arrange."""

    _head_bytes: int | None = 0  # None from the end of one head to the start of the next
    _head_timer: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._start_timer()

    def connection_lost(self, exc: Exception | None) -> None:
        self._stop_timer()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self._head_bytes is not None:
            self._head_bytes += len(data)
            self._start_timer()
            if self._head_bytes > limits.MAX_HEAD_BYTES and not self.transport.is_closing():
                self.send_400_response("The request's head is too long.")

    def on_message_begin(self) -> None:
        self._head_bytes = 0
        super().on_message_begin()

    def on_headers_complete(self) -> None:
        self._head_bytes = None
        self._stop_timer()
        super().on_headers_complete()

    def _start_timer(self) -> None:
        if self._head_timer is None:
            self._head_timer = self.loop.call_later(
                limits.HEAD_TIMEOUT_SECONDS, self.transport.close
            )

    def _stop_timer(self) -> None:
        if self._head_timer is not None:
            self._head_timer.cancel()
        self._head_timer = None
