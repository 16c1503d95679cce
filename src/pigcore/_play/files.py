"""Writing a file so that it is whole at every moment."""

import contextlib
import errno
import os
import stat


def write_atomically(path: str | os.PathLike[str], data: bytes) -> None:
    """Replace a file's content in one step. If anything fails, the old file stays as it was."""
    target = os.path.realpath(path)  # A link stays a link.
    draft = os.path.join(os.path.dirname(target), f".pigcore-{os.urandom(8).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with contextlib.suppress(FileNotFoundError):
                old = os.stat(target).st_mode
                if not stat.S_ISREG(old):
                    raise OSError(errno.EINVAL, "Not a regular file")
                os.chmod(draft, stat.S_IMODE(old))
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except OSError as error:  # Name the user's file, not the draft.
        raise OSError(error.errno, error.strerror or str(error), os.fspath(path)) from error
    finally:
        with contextlib.suppress(OSError):
            os.unlink(draft)
