"""Recordings are real people's, so only the server's user may read what is stored of them."""

import os
import stat
import sys
from contextlib import suppress
from pathlib import Path

from vaak.files import replacing


def make_private(path: Path) -> None:
    """What root stores goes to the owner of the folder around it, or the server could not read it.

    Some file systems have no modes, and some are read-only. There it changes nothing.
    """
    with suppress(OSError):
        status = path.stat()
        if status.st_mode & 0o077:
            path.chmod(stat.S_IMODE(status.st_mode) & ~0o077)
        if sys.platform != "win32" and status.st_uid == os.geteuid() == 0:
            around = path.parent.stat()
            if around.st_uid:
                os.chown(path, around.st_uid, around.st_gid, follow_symlinks=False)


def write_private(path: Path, content: bytes) -> None:
    with replacing(path) as file:
        make_private(Path(file.name))
        file.write(content)
