"""Whether to send a request again, and after how many seconds. A pause of None means not to."""

import random
import time
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from http import HTTPStatus

import requests

FIRST_PAUSE = 0.2
LONGEST_PAUSE = 60.0  # a caller would rather hear of a longer wait than sit through it

_BROKEN_CONNECTION = (requests.ConnectionError, requests.exceptions.ChunkedEncodingError)
# A time-out has used up the caller's patience, and a bad certificate stays bad.
_FINAL = (requests.Timeout, requests.exceptions.SSLError)


@dataclass(frozen=True)
class RetryPolicy:
    retries: int

    def pause_after_error(self, error: Exception, failures: int, repeatable: bool) -> float | None:
        passing = isinstance(error, _BROKEN_CONNECTION) and not isinstance(error, _FINAL)
        return _backoff(failures) if passing and repeatable and failures < self.retries else None

    def pause_after_answer(
        self, response: requests.Response, failures: int, repeatable: bool
    ) -> float | None:
        # A 429 turns a request away unread, but a write that was answered 503 may have been stored.
        status = response.status_code
        safe = status == HTTPStatus.TOO_MANY_REQUESTS or (
            status == HTTPStatus.SERVICE_UNAVAILABLE and repeatable
        )
        if not safe or failures >= self.retries:
            return None
        asked = retry_after(response) or 0
        return asked + _backoff(failures) if asked <= LONGEST_PAUSE else None


def retry_after(response: requests.Response) -> float | None:
    """The seconds that a Retry-After header asks for, as a number or as a date (RFC 9110)."""
    value = response.headers.get("Retry-After", "").strip()
    try:
        seconds = float(value) if value.isdigit() else parsedate_to_datetime(value).timestamp() - time.time()
    except ValueError:
        return None
    return max(seconds, 0)


def _backoff(failures: int) -> float:
    """Doubles each time, with jitter, so that callers who failed together do not return together."""
    return min(FIRST_PAUSE * 2.0**failures, LONGEST_PAUSE) * random.uniform(0.5, 1)
