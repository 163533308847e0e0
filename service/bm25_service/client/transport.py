"""JSON over one keep-alive HTTP session."""

import json
import time
from collections.abc import Callable
from enum import Enum
from functools import partial
from typing import Any, Final

import requests

from bm25_service.keys import find_local_service

from .errors import ClientError, NotJsonError, UnreachableError, error_from
from .retries import backoff, is_transient, is_worth_repeating, retry_after

_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"))
# requests takes from the environment only the proxies that a request does not name.
_NO_PROXIES: dict[str, Any] = {"http": None, "all": None}


class LocalKey(Enum):
    """Stands for the key that a service on this machine made for itself."""

    LOCAL_KEY = "local"


LOCAL_KEY: Final = LocalKey.LOCAL_KEY


def encode(value: object) -> bytes:
    try:
        return _ENCODER.encode(value).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise NotJsonError(f"a value cannot be sent as JSON: {error}") from error


class Transport:
    def __init__(self, url: str, api_key: str | LocalKey | None, timeout: float | None, retries: int) -> None:
        self._url = url.rstrip("/")
        self._api_key = api_key
        self._timeout = timeout
        self._retries = retries
        self._session = requests.Session()
        self._session.headers["Content-Type"] = "application/json"

    def close(self) -> None:
        self._session.close()

    def call(
        self, method: str, path: str, body: object = None, *, repeatable: bool = True, slow: bool = False
    ) -> Any:
        """Send `body`, which is a JSON value or one that is encoded already, and decode the answer.

        A request is `repeatable` if it does no harm to apply it twice. If it is `slow`, the time-out
        covers only the connecting.
        """
        data = body if body is None or isinstance(body, bytes) else encode(body)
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
