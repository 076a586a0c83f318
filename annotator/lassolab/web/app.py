"""The HTTP interface: the page's files, and the three calls that the page makes.

All of it lies under the study's key. Nothing here lets a researcher, or anyone, read results.
"""

import asyncio
import gzip
import logging
import re
import secrets
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from typing import TypeVar

from cachetools import LRUCache, TTLCache
from pydantic import ValidationError
from pydantic_core import to_json
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import Receive, Scope, Send

from lassolab.core import InputError
from lassolab.core.limits import MAX_PARTICIPANTS
from lassolab.storage import ConflictError, SaveError, reading
from lassolab.study.file import StudyFile
from lassolab.study.participation.steps import Draw
from lassolab.web import limits, replies
from lassolab.web.files import page_files
from lassolab.web.limits import OverLimitError, RateLimiter
from lassolab.web.messages import AdmitRequest, EventsRequest, Message, PreviewRequest
from lassolab.web.sessions import Sessions, UnknownPersonError
from lassolab.web.writer import BatchWriter

_Message = TypeVar("_Message", bound=Message)
_Result = TypeVar("_Result")

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; img-src data:; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
_HEADERS = [
    (b"content-security-policy", _POLICY.encode()),
    (b"referrer-policy", b"no-referrer"),  # the address holds the key and a platform's id
    (b"x-content-type-options", b"nosniff"),
    (b"x-robots-tag", b"noindex"),
    (b"cache-control", b"no-store"),
]
_BEARER = re.compile(r"Bearer ([A-Za-z0-9_-]{16,128})")
_COMPRESSED_FROM_BYTES = 2_000
_REPEAT_WARNING_SECONDS = 60

_log = logging.getLogger(__name__)


class App:
    """The ASGI application that serves a study."""

    def __init__(self, study: StudyFile) -> None:
        self._key = reading.study(study.database).link_key
        self._sessions = Sessions(study)
        self._writer = BatchWriter(self._sessions.batch, self._sessions.forget_everyone)
        settings = study.protocol().settings()
        self._files, self._bad_link = page_files(settings), settings.say("bad_link")
        self._calls: dict[str, Callable[[Request, str], Awaitable[object]]] = {
            "api/admit": self._admit,
            "api/events": self._events,
            "api/preview": self._preview,
        }
        self._warnings: TTLCache[str, bool] = TTLCache(100, _REPEAT_WARNING_SECONDS)
        self._strangers = RateLimiter(limits.STRANGER_RATE)
        self._limiters: LRUCache[str, RateLimiter] = LRUCache(MAX_PARTICIPANTS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            response = await self._respond(Request(scope, receive))
        except HTTPException as error:
            response = PlainTextResponse(error.detail, error.status_code, error.headers)
        except OverLimitError:
            response = _retry_later(HTTPStatus.TOO_MANY_REQUESTS)
        except (SaveError, InputError, ConflictError) as error:  # it is for the researcher
            self._warn(f"{error} Browsers keep their work, and try again.")
            response = _retry_later(HTTPStatus.SERVICE_UNAVAILABLE)
        except UnknownPersonError:
            response = Response(status_code=HTTPStatus.FORBIDDEN)
        response.raw_headers += _HEADERS
        await response(scope, receive, send)

    async def restore(self) -> None:
        """Save everyone's work again, if the file has been replaced by an older copy."""
        try:
            with suppress(SaveError, OverLimitError):  # these pass, and a request would tell
                await self._writer.run(lambda: None)  # every batch begins with that
        except (InputError, ConflictError) as error:
            self._warn(f"{error}\nThe study's file lacks work that only this server still holds.")

    def _warn(self, message: str) -> None:
        if message not in self._warnings:
            self._warnings[message] = True
            _log.warning(message)

    async def _respond(self, request: Request) -> Response:
        key, slash, name = request.scope["path"].removeprefix("/").partition("/")
        if not secrets.compare_digest(key.encode(errors="replace"), self._key.encode()):
            raise HTTPException(HTTPStatus.NOT_FOUND, self._bad_link)
        if not slash:
            return RedirectResponse(f"{key}/?{request.scope['query_string'].decode('latin-1')}")
        if name in self._calls:
            _require_method(request, "POST")
            reply = await self._calls[name](request, _token_of(request))
            return _response(request, to_json(reply), "application/json")
        if name in self._files:
            _require_method(request, "GET", "HEAD")
            return _response(request, self._files[name].content, self._files[name].media_type)
        raise HTTPException(HTTPStatus.NOT_FOUND, self._bad_link)

    async def _admit(self, request: Request, token: str) -> object:
        message = await self._read(request, token, AdmitRequest)
        progress = await self._writer.run(partial(self._sessions.admit, token, message))
        if progress.warning:
            self._warn(progress.warning)
        return replies.admission_reply(progress)

    async def _events(self, request: Request, token: str) -> object:
        message = await self._read(request, token, EventsRequest)

        # All of it is done on the writer's thread, as two busy threads would slow each other.
        def save() -> replies.Json:
            return replies.events_reply(self._sessions.apply(token, message.events), message)

        reply, seconds = await self._writer.run(partial(_timed, save))
        self._count(token, seconds)
        return reply

    async def _preview(self, request: Request, token: str) -> object:
        if self._writer.n_unfinished >= limits.BUSY_SAVES:
            raise OverLimitError
        message = await self._read(request, token, PreviewRequest)
        state = self._sessions.peek(token)
        if state is None or state.current is None or not isinstance(state.step, Draw):
            raise UnknownPersonError
        try:
            reply, seconds = _timed(partial(replies.preview_reply, state.current, message))
        except InputError as error:
            raise HTTPException(HTTPStatus.BAD_REQUEST, str(error)) from error
        self._count(token, seconds)
        return reply

    def _count(self, token: str, seconds: float) -> None:
        """Count the time that a known person's request took."""
        if token not in self._limiters:
            self._limiters[token] = RateLimiter(limits.PERSON_RATE)
        self._limiters[token].charge(seconds // limits.SECONDS_PER_REQUEST)

    async def _read(self, request: Request, token: str, kind: type[_Message]) -> _Message:
        """Count a request against its limits, and only then read it."""
        length = request.headers.get("content-length", "")
        if not length.isdecimal() or "transfer-encoding" in request.headers:
            raise HTTPException(HTTPStatus.LENGTH_REQUIRED)
        if int(length) > limits.MAX_REQUEST_BYTES:
            raise HTTPException(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE, headers={"connection": "close"}
            )
        limiter = self._limiters.get(token, self._strangers)
        limiter.spend(max(1.0, int(length) / limits.BYTES_PER_REQUEST))
        try:
            async with asyncio.timeout(limits.BODY_TIMEOUT_SECONDS):
                return kind.model_validate_json(await request.body())
        except (TimeoutError, ClientDisconnect) as error:
            raise HTTPException(HTTPStatus.REQUEST_TIMEOUT) from error
        except ValidationError as error:
            first = error.errors(include_input=False)[0]
            place = ".".join(map(str, first["loc"]))
            raise HTTPException(HTTPStatus.BAD_REQUEST, f"{place}: {first['msg']}") from error


def _timed(work: Callable[[], _Result]) -> tuple[_Result, float]:
    """The result, and the processor's time for it."""
    began = time.thread_time()
    return work(), time.thread_time() - began


def _response(request: Request, content: bytes, media_type: str) -> Response:
    accepted = request.headers.get("accept-encoding", "")
    if len(content) < _COMPRESSED_FROM_BYTES or "gzip" not in accepted:
        return Response(content, media_type=media_type)
    headers = {"content-encoding": "gzip"}
    return Response(gzip.compress(content, 1), media_type=media_type, headers=headers)


def _require_method(request: Request, *methods: str) -> None:
    if request.method not in methods:
        raise HTTPException(HTTPStatus.METHOD_NOT_ALLOWED, headers={"allow": ", ".join(methods)})


def _token_of(request: Request) -> str:
    if found := _BEARER.fullmatch(request.headers.get("authorization", "")):
        return found[1]
    raise HTTPException(HTTPStatus.UNAUTHORIZED, headers={"www-authenticate": "Bearer"})


def _retry_later(status: HTTPStatus) -> Response:
    return Response(status_code=status, headers={"retry-after": "1"})
