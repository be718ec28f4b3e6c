"""A hash of what files hold, wherever they lie. Each file is read once, until it changes."""

import hashlib
import os
from pathlib import Path

from topotrial.errors import UserError
from topotrial.files import digest, read_json, write_json


def files_digest(files: list[Path], data_folder: Path) -> str:
    """A hash of the files' bytes, and of their paths from the folder that holds them all."""
    if not files:
        return ""
    store = Path(data_folder) / "checksums.json"
    known = read_json(store) if store.exists() else {}
    paths = [os.path.abspath(file) for file in files]  # noqa: PTH100 (resolve would follow links)
    try:
        found = {path: _checksum(Path(path), known.get(path)) for path in paths}
        if any(known.get(path) != entry for path, entry in found.items()):
            write_json(store, known | found)
    except OSError as error:
        raise UserError(f"{error.filename}: {error.strerror}. Check the path and its permissions.") from None
    root = os.path.commonpath(paths)
    return digest({os.path.relpath(path, root): entry[-1] for path, entry in found.items()})


def _checksum(path: Path, known: list[int | str] | None) -> list[int | str]:
    """The file's size, times of change and inode, followed by its SHA-256."""
    status = path.stat()
    state: list[int | str] = [status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    if known and known[:-1] == state:
        return known
    with path.open("rb") as file:
        return [*state, hashlib.file_digest(file, "sha256").hexdigest()]
