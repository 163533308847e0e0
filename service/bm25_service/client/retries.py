"""Decides whether to send a request again, and after how many seconds."""

import random
import time
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import requests

# Pauses are in seconds. The first is short enough to go unnoticed when a connection merely broke, and each
# later one is twice as long. A caller would rather hear of a wait of over a minute than sit through it.
FIRST_PAUSE = 0.2
LONGEST_PAUSE = 60.0

_BROKEN_CONNECTION = (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)
# A time-out has used up the caller's patience, and a bad certificate stays bad.
_FINAL = (requests.Timeout, requests.exceptions.SSLError)
# A proxy answers 502 if a replica refuses or drops the connection, and 504 if it does not get through to one.
_UNAVAILABLE = (HTTPStatus.BAD_GATEWAY, HTTPStatus.SERVICE_UNAVAILABLE, HTTPStatus.GATEWAY_TIMEOUT)


def is_transient(error: requests.RequestException) -> bool:
    return isinstance(error, _BROKEN_CONNECTION) and not isinstance(error, _FINAL)


def is_worth_repeating(response: requests.Response, repeatable: bool) -> bool:
    # A 429 turns a request away unread, but a write that was answered 502, 503 or 504 may have been stored.
    status = response.status_code
    safe = status == HTTPStatus.TOO_MANY_REQUESTS or (status in _UNAVAILABLE and repeatable)
    return safe and (retry_after(response) or 0) <= LONGEST_PAUSE


def retry_after(response: requests.Response) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date (RFC 9110)."""
    value = response.headers.get("Retry-After", "").strip()
    try:
        seconds = float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return max(seconds, 0)


def backoff(failures: int) -> float:
    """The pause doubles each time. It has jitter, so that callers who failed together return apart."""
    return min(FIRST_PAUSE * 2.0**failures, LONGEST_PAUSE) * random.uniform(0.5, 1)
