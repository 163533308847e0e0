"""What can go wrong, in the caller's terms. Each error has a stable code; `api` gives it its status."""

from collections.abc import Sequence
from typing import ClassVar, NamedTuple

# A request can have a flaw in each of its thousands of documents. An answer lists only this many, which is
# enough to show the pattern and keeps the answer small.
MAX_FLAWS = 20


class Flaw(NamedTuple):
    """One thing that is wrong with a request."""

    path: Sequence[str | int]  # the keys and indexes that lead to the bad value in the request
    detail: str


class ServiceError(Exception):
    """An error that is reported to the caller of a request."""

    code: ClassVar[str]
    flaws: Sequence[Flaw] = ()


class InvalidRequestError(ServiceError):
    code = "invalid_request"

    def __init__(self, *flaws: Flaw) -> None:
        path, detail = flaws[0]
        super().__init__(f"{'.'.join(map(str, path))}: {detail}" if path else detail)
        self.flaws = flaws

    def under(self, *prefix: str | int) -> "InvalidRequestError":
        """The same error, for a value that lies deeper in the request."""
        return type(self)(*(Flaw((*prefix, *path), detail) for path, detail in self.flaws))


def invalid(detail: str, *path: str | int) -> InvalidRequestError:
    return InvalidRequestError(Flaw(path, detail))


class TimeLimitError(InvalidRequestError):
    code = "time_limit"


class UnauthorizedError(ServiceError):
    code = "unauthorized"


class InvalidTokenError(UnauthorizedError):
    """What was sent has the shape of a token, but is expired, altered or not properly signed."""


class ForbiddenError(ServiceError):
    code = "forbidden"


class MalformedBodyError(ServiceError):
    code = "malformed_json"


class TooLargeError(ServiceError):
    code = "too_large"


class CorpusNotFoundError(ServiceError):
    code = "corpus_not_found"

    def __init__(self, name: str) -> None:
        super().__init__(f"There is no corpus named {name!r}.")


class DocumentNotFoundError(ServiceError):
    code = "document_not_found"

    def __init__(self, id: str) -> None:
        super().__init__(f"There is no document with the id {id!r}.")


class CorpusExistsError(ServiceError):
    code = "corpus_exists"

    def __init__(self, name: str) -> None:
        super().__init__(f"A corpus named {name!r} exists already.")


class DuplicateIdError(ServiceError):
    code = "duplicate_id"

    def __init__(self, id: str, index: int) -> None:
        super().__init__(f"The id {id!r} is taken, so nothing was written.")
        self.flaws = [Flaw(("documents", index, "id"), "Is taken.")]


class UnavailableError(ServiceError):
    """The same request may succeed in a moment."""

    code = "unavailable"


class OverloadedError(UnavailableError):
    code = "overloaded"

    def __init__(self) -> None:
        super().__init__("The service has too much to do. Nothing was changed.")


class StorageFullError(ServiceError):
    code = "storage_full"


class StartupError(Exception):
    """The service or a command cannot start. The message tells the operator why."""
