"""One job at a time in a folder, and a note of why the last one did not finish."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from topotrial.errors import UserError
from topotrial.files import write_text

_NOTE = ".failure"
_KILLED = "The job was killed: by a time or memory limit, pre-emption, the user, or a crash in native code."


@contextmanager
def attempt(folder: Path) -> Iterator[None]:
    """Work in ``folder`` alone, after any job still there, such as the orphan of a killed Snakemake."""
    with FileLock(folder / ".lock"):
        for draft in folder.glob(".draft-*"):
            if draft.is_file():
                draft.unlink()
        # Written first, because a killed job cannot write anything.
        write_text(folder / _NOTE, _KILLED)
        try:
            yield
        except Exception as error:
            write_text(folder / _NOTE, reason(error))
            raise
        (folder / _NOTE).unlink(missing_ok=True)


def failure(folder: Path) -> str | None:
    """Why the last attempt in ``folder`` did not finish, if it did not."""
    note = folder / _NOTE
    return note.read_text(encoding="utf-8") if note.exists() else None


def reason(error: Exception) -> str:
    if isinstance(error, UserError):
        return str(error)
    first_line = str(error).strip().partition("\n")[0]
    return " ".join([f"{type(error).__name__}: {first_line}"[:300], *getattr(error, "__notes__", [])])
