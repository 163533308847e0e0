"""Files and folders that other users cannot read, whatever the umask and the data folder's mode.

Only the owner gets access, unless the enclosing folder lets the file's group write. Such a folder is taken to
be a shared volume, to which the service may come back under another user id. There the group gets the same
access as the owner.
"""

import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO


def create_file(path: Path) -> None:
    """Create a file if it is missing. An existing one is not opened: closing it would drop SQLite's locks."""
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
    """Take away all access by other users, and set the group's access as described above."""
    status = path.stat()
    folder = path.parent.stat()
    is_shared = folder.st_mode & stat.S_IWGRP and folder.st_gid == status.st_gid
    owner_access = status.st_mode & stat.S_IRWXU
    group_access = owner_access >> 3 if is_shared else 0
    private_mode = stat.S_IMODE(status.st_mode) & ~(stat.S_IRWXG | stat.S_IRWXO)
    path.chmod(private_mode | group_access)
