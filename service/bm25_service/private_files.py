"""Files and folders that other users cannot read, whatever the umask and the data folder's own mode.

Only the owner gets access, unless the enclosing folder lets the file's group write. That is a volume which
the group shares, and the service may come back to it under another user id.
"""

import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO


def create_file(path: Path) -> None:
    """Does not open a file that exists: closing it would drop the locks that SQLite holds on it."""
    with suppress(FileExistsError):
        path.touch(0o600, exist_ok=False)
        restrict(path)


def open_for_writing(path: Path) -> BinaryIO:
    create_file(path)
    return path.open("wb")


def create_folder(path: Path) -> None:
    with suppress(FileExistsError):
        path.mkdir(0o700)
        restrict(path)


def restrict(path: Path) -> None:
    status, folder = path.stat(), path.parent.stat()
    is_shared = folder.st_mode & stat.S_IWGRP and folder.st_gid == status.st_gid
    group = (status.st_mode & stat.S_IRWXU) >> 3 if is_shared else 0
    path.chmod(stat.S_IMODE(status.st_mode) & ~(stat.S_IRWXG | stat.S_IRWXO) | group)
