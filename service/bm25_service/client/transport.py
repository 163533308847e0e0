"""JSON over one keep-alive HTTP session."""

import json
import time
from collections.abc import Callable, Mapping
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextvars import ContextVar, copy_context
from enum import Enum
from functools import partial
from threading import Event
from typing import Any, Final, TypeVar

import requests

from bm25_service.keys import find_local_service

from .encoding import encode, without_none
from .errors import ClientError, UnreachableError, error_from
from .retries import backoff, is_transient, is_worth_repeating, retry_after

T = TypeVar("T")

# An async call holds a thread and a connection until its answer comes. asyncio's own pool has as few as five
# threads, and the application needs them too. So a transport has its own, which start as they are needed.
# This many are more than a service works on at once; further calls wait their turn.
MAX_CONCURRENT_CALLS = 100
# In the thread of an async call, this is set once nobody awaits the call any more.
_ABANDONED: ContextVar[Event] = ContextVar("abandoned")
# requests takes from the environment only the proxies that a request does not name.
_NO_PROXIES: dict[str, Any] = {"http": None, "all": None}


class LocalKey(Enum):
    """Stands for the key that a service on this machine made for itself."""

    LOCAL_KEY = "local"


LOCAL_KEY: Final = LocalKey.LOCAL_KEY


class Transport:
    def __init__(self, url: str, api_key: str | LocalKey | None, timeout: float | None, retries: int) -> None:
        self._url = url.rstrip("/")
        self._api_key = api_key
        self._timeout = timeout
        self._retries = retries
        self._session = requests.Session()
        self._session.headers["Content-Type"] = "application/json"
        for scheme in ("http://", "https://"):
            self._session.mount(scheme, requests.adapters.HTTPAdapter(pool_maxsize=MAX_CONCURRENT_CALLS))
        self._threads = ThreadPoolExecutor(MAX_CONCURRENT_CALLS)

    def __reduce__(self) -> tuple[object, ...]:
        """Frameworks copy and pickle what holds a client. A copy gets connections and threads of its own."""
        return Transport, (self._url, self._api_key, self._timeout, self._retries)

    def close(self) -> None:
        """Let go of the connections and threads. A later call starts new ones."""
        self._session.close()
        self._threads = ThreadPoolExecutor(MAX_CONCURRENT_CALLS)  # a pool's threads end when it is dropped

    async def in_thread(self, work: Callable[[], T]) -> T:
        """Await `work`, which makes calls. If the task is cancelled, it ends before its next request."""
        import asyncio  # late, since it would add a tenth to the start of every command

        abandoned = Event()
        context = copy_context()
        context.run(_ABANDONED.set, abandoned)
        try:
            return await asyncio.wrap_future(self._threads.submit(context.run, work))
        finally:
            abandoned.set()

    def call(
        self,
        method: str,
        path: str,
        body: Mapping[str, object] | bytes | None = None,
        *,
        repeatable: bool = True,
        slow: bool = False,
    ) -> Any:
        """Send `body`, without its options that are None or as it is encoded already, and decode the answer.

        A request is `repeatable` if it does no harm to apply it twice. If it is `slow`, the time-out
        covers only the connecting.
        """
        data = body if body is None or isinstance(body, bytes) else encode(without_none(body))
        timeout = (self._timeout, None if slow else self._timeout)
        send = partial(self._attempt, method, path, data, timeout)
        try:
            response = self._send(send, repeatable)
        except requests.Timeout as error:
            raise UnreachableError(f"no answer from {self._url} within {self._timeout} s") from error
        except requests.ConnectionError as error:
            raise UnreachableError(f"cannot reach {self._url}: {_root_cause(error)}") from error
        except requests.RequestException as error:
            raise UnreachableError(f"cannot call {self._url}: {error}") from error
        if response.status_code == 204:
            return None
        is_json = response.headers.get("Content-Type", "").startswith("application/json")
        if response.status_code < 300 and is_json:
            return json.loads(response.content)
        raise error_from(response)

    def _send(self, send: Callable[[], requests.Response], repeatable: bool) -> requests.Response:
        for failures in range(self._retries):
            try:
                response = send()
            except requests.RequestException as error:
                if not (repeatable and is_transient(error)):
                    raise
                time.sleep(backoff(failures))
            else:
                if not is_worth_repeating(response, repeatable):
                    return response
                time.sleep((retry_after(response) or 0) + backoff(failures))
        return send()

    def _attempt(
        self, method: str, path: str, data: bytes | None, timeout: tuple[float | None, float | None]
    ) -> requests.Response:
        if (abandoned := _ABANDONED.get(None)) and abandoned.is_set():
            raise CancelledError
        # Following a redirect can turn a write into a GET, which succeeds and does nothing.
        send = partial(self._session.request, method, data=data, timeout=timeout, allow_redirects=False)
        if self._api_key is not LOCAL_KEY:
            return send(self._url + path, auth=_Bearer(self._api_key) if self._api_key else None)
        # The key is looked for each time, since the service may start or stop while the client lives.
        if service := find_local_service(self._url):
            return send(service.url + path, auth=_Bearer(service.key), proxies=dict(_NO_PROXIES))
        return send(self._url + path)


class _Bearer(requests.auth.AuthBase):
    """Sends the key. If it were given as a plain header, an entry in ~/.netrc would replace it."""

    def __init__(self, key: str) -> None:
        self._key = key.strip()
        if not (self._key.isascii() and self._key.isprintable()):  # http.client's refusal would quote it
            raise ClientError("the key must be one line of printable ASCII")

    def __call__(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {self._key}"
        return request


def _root_cause(error: BaseException) -> BaseException:
    """The system's own error, such as "Connection refused", from under its three wrappers."""
    cause = error.__cause__ or error.__context__
    return _root_cause(cause) if cause else error
