"""Writing a file so that it is whole at every moment."""

import errno
import os
import signal
import stat
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

_SECONDS_BEFORE_RETRIES = (0.01, 0.04, 0.15, 0.3)


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file's content in one step. If that fails, the old file stays."""
    target = os.path.realpath(path)  # A link stays a link.
    draft = os.path.join(os.path.dirname(target), f".pigcore-{os.urandom(8).hex()}.tmp")
    with _termination_put_off():
        try:
            mode = _permissions_to_keep(target)
            with open(draft, "xb") as file:
                if mode is not None:
                    os.chmod(draft, mode)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            _replace(draft, target)
        except OSError as error:  # Name the user's file, not the draft.
            reason = error.strerror or str(error)
            raise OSError(error.errno, reason, os.fspath(path)) from error
        finally:
            with suppress(OSError):
                os.unlink(draft)


def is_read_only(path: str) -> bool:
    """Whether a file exists and is read-only, by its mode even for root."""
    if not os.path.exists(path):
        return False
    return not (os.stat(path).st_mode & 0o222 and os.access(path, os.W_OK))


def _permissions_to_keep(path: str) -> int | None:
    """Return a file's permissions, or None if it is new. Refuse an unfit one."""
    try:
        mode = os.stat(path).st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EINVAL, "Not a regular file", path)
    if is_read_only(path):  # Renaming would ask only for the folder's permission.
        raise OSError(errno.EACCES, "The file is read-only", path)
    return stat.S_IMODE(mode)


def _replace(draft: str, target: str) -> None:
    """Rename the draft. On Windows, a virus scanner may have either file open."""
    for seconds in _SECONDS_BEFORE_RETRIES:
        with suppress(PermissionError):
            return os.replace(draft, target)
        time.sleep(seconds)
    return os.replace(draft, target)


@contextmanager
def _termination_put_off() -> Iterator[None]:
    """Make SIGTERM and SIGHUP wait, since they would leave the draft behind."""
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    blocked = signal.pthread_sigmask(signal.SIG_BLOCK, ())
    try:
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTERM, signal.SIGHUP})
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, blocked)
