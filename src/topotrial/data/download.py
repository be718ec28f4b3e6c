"""Fetch a public dataset into the data folder, or say exactly how to get it by hand."""

import logging
import re
import shutil
import sys
import time
import zipfile
import zlib
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath, PureWindowsPath
from typing import Any
from urllib.parse import quote, unquote

import pooch
import requests
from filelock import FileLock

from topotrial.data.faults import Faults
from topotrial.data.pairing import natural_order
from topotrial.data.reading import read_images
from topotrial.errors import UserError
from topotrial.files import write_text
from topotrial.study.datasets import IMAGE_SUFFIXES, Dataset, Source

_RETRIES = 2
_TIMEOUT_SECONDS = 30
#: After this many files in a row have failed, the server is taken to be down.
_PATIENCE = 8

# Within a dataset's folder. Hidden names are never taken for images.
_FILES = "files"
_PARTIAL = ".partial"
#: After a download file by file: how many training images are there.
_LIMIT = f"{_FILES}/.limit"


def download(dataset: Dataset, data_folder: Path) -> None:
    """Make a public dataset's files available. Nothing is fetched if they, or an archive of them, are there.

    Sources are tried in order. Finished files outlast an interruption; unfinished ones are never seen.

    Raises
    ------
    UserError
        If no source works. The message has each one's reason, and the steps to take by hand.
    """
    if not dataset.download or _is_complete(dataset, data_folder):
        return
    home = dataset.home(data_folder)
    if dataset.local_copy:
        _use_copy(dataset, data_folder)
        return
    home.mkdir(parents=True, exist_ok=True)
    with FileLock(home / ".lock"):
        if _is_complete(dataset, data_folder):
            return
        faults = Faults()
        archives = sorted(home.glob("[!.]*.[zZ][iI][pP]"))
        for archive in archives:
            with faults.collect():
                _verify(dataset, archive)
                _unpack(dataset, archive, home / _FILES)
                return
        if not archives:
            _say(f"Downloading {dataset.title} to {home}\nCredit: {dataset.credit}\nTerms: {dataset.terms}")
            for source in dataset.download.sources:
                with faults.collect():
                    (_fetch_folders if source.folders else _fetch_archive)(dataset, source, home)
                    shutil.rmtree(home / _PARTIAL)
                    return
    faults.append(
        f"{dataset.download.by_hand} Put it in {home.resolve()} and run again,"
        " or set the dataset's 'local_copy' to where it lies."
    )
    faults.check(f"Dataset {dataset.name!r} could not be fetched.")


def _is_complete(dataset: Dataset, data_folder: Path) -> bool:
    limit = dataset.home(data_folder) / _LIMIT
    if limit.is_file() and (dataset.limit or sys.maxsize) > int(limit.read_text()):
        return False
    return all(dataset.files(key, data_folder) for key in ("images", "labels"))


def _use_copy(dataset: Dataset, data_folder: Path) -> None:
    copy, home = dataset.path("local_copy"), dataset.home(data_folder)
    if copy.is_dir():
        archives = sorted(copy.glob("[!.]*.zip"))
        fix = (
            f"Set it to the archive, {archives[0]}." if archives else "Set it to the whole dataset's folder."
        )
        raise UserError(
            f"Dataset {dataset.name!r}: local_copy: {copy} does not hold"
            f" {dataset.images} and {dataset.labels}. {fix}"
        )
    home.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(home.with_name(".lock")):
        if not _is_complete(dataset, data_folder):
            _unpack(dataset, copy, home)


def _verify(dataset: Dataset, archive: Path) -> None:
    """An archive put there by hand under a source's name must have that source's checksum."""
    for source in dataset.download.sources if dataset.download else ():
        if source.file == archive.name and source.checksum:
            algorithm, _, expected = source.checksum.partition(":")
            if pooch.file_hash(str(archive), algorithm) != expected:
                raise UserError(
                    f"{archive}: its checksum is not {source.checksum}. If it is damaged, delete it;"
                    " if it is a mirror's archive, rename it."
                )
            return


def _fetch_archive(dataset: Dataset, source: Source, home: Path) -> None:
    path = home / _PARTIAL / source.file
    _fetch(source.url, path, source.checksum, _Progress(source.file))
    try:
        if zipfile.is_zipfile(path) or path.suffix not in IMAGE_SUFFIXES:
            _unpack(dataset, path, home / _FILES)
        else:
            read_images(path, dataset.image_key, dataset.slices)
            path.replace(home / path.name)
    except UserError as error:
        path.unlink()
        raise UserError(str(error).replace(str(path), source.url)) from None


def _fetch_folders(dataset: Dataset, source: Source, home: Path) -> None:
    """Fetch the files that each folder's index links to; of the training images, only ``limit``."""
    base, wanted, partial = source.url.rstrip("/"), [], home / _PARTIAL
    for folder in source.folders:
        names = _listing(f"{base}/{folder}/index.html", partial / "index.html")
        limit = dataset.limit if dataset.part_of(Path(folder, names[0])) in ("", "train") else None
        wanted += [f"{folder}/{name}" for name in names[:limit]]
    missing = [name for name in wanted if not (home / _FILES / name).exists()]
    faults, failures = Faults(), 0
    for number, name in enumerate(missing, start=1):
        _say(f"{name} ({number} of {len(missing)})")
        failures += 1
        with faults.collect():
            _fetch(f"{base}/{quote(name)}", partial / name, None)
            _check_image(partial / name, f"{base}/{name}")
            failures = 0
        if failures == _PATIENCE:
            break
    faults.check(f"{base}: these failed; the files that arrived are kept.")
    write_text(home / _LIMIT, "0")
    for name in missing:
        (home / _FILES / name).parent.mkdir(parents=True, exist_ok=True)
        (partial / name).replace(home / _FILES / name)
    write_text(home / _LIMIT, str(dataset.limit or sys.maxsize))


def _check_image(path: Path, url: str) -> None:
    """Single files have no checksum, so each must at least decode."""
    try:
        read_images(path)[-1].image()
    except UserError:
        path.unlink()
        raise UserError(f"{url}: what arrived is not a whole image.") from None


def _listing(url: str, path: Path) -> list[str]:
    path.unlink(missing_ok=True)
    _fetch(url, path, None)
    links = re.findall(r"""href\s*=\s*["']?([^"'\s>]+)""", path.read_text("latin-1"), re.IGNORECASE)
    # Only a link's last name is used, so an index can lead neither to another server nor out of the folder.
    names = {PureWindowsPath(unquote(link)).name for link in links}
    if images := [name for name in names if name.lower().endswith(IMAGE_SUFFIXES)]:
        return sorted(images, key=natural_order)
    raise UserError(f"{url}: the page links to no images; it may be a login page.")


class _Refused(Exception):
    """An answer that asking again will not change. pooch would retry a ValueError."""


def _fetch(url: str, path: Path, checksum: str | None, progress: "_Progress | None" = None) -> None:
    def transfer(url: str, draft: str, _: Any) -> None:
        try:
            pooch.HTTPDownloader(progress or False, 2**18, timeout=_TIMEOUT_SECONDS)(url, draft, None)
        except requests.HTTPError as error:
            status = error.response.status_code if error.response is not None else 0
            if status in (401, 403):
                raise _Refused(f"the server asks for a login (HTTP {status})") from None
            if status in (404, 410):
                raise _Refused(f"there is no such file (HTTP {status})") from None
            raise
        with Path(draft).open("rb") as file:
            if path.suffix != ".html" and re.match(
                rb"(?is)\W*<(!doctype html|html|head|!--|\?xml)", file.read(512)
            ):
                raise _Refused("the server sent a web page, probably a login page, in place of the file")

    for leftover in path.parent.glob("tmp????????"):  # pooch's draft, if the last run was killed.
        leftover.unlink()
    pooch.get_logger().setLevel(logging.WARNING)
    store = pooch.Pooch(path.parent, "", {path.name: checksum}, {path.name: url}, retry_if_failed=_RETRIES)
    try:
        store.fetch(path.name, downloader=transfer)
    except _Refused as error:
        reason = str(error)
    except requests.exceptions.ChunkedEncodingError:
        reason = f"the download was cut off, {_RETRIES + 1} times"
    except requests.HTTPError as error:
        reason = f"the server failed ({str(error).partition(' for url')[0]})"
    except requests.RequestException as error:
        reason = f"the server could not be reached ({type(error).__name__})"
    except ValueError:
        reason = f"the file's checksum is not {checksum}, so it was discarded"
    else:
        return
    raise UserError(f"{url}: {reason}.")


def _unpack(dataset: Dataset, archive: Path, target: Path) -> None:
    """Extract the members that the dataset reads. ``target`` appears whole or not at all."""
    patterns = [
        PurePosixPath(pattern).name for pattern in (dataset.images, dataset.labels, dataset.groups) if pattern
    ]
    draft = target.with_name(".unpacking")
    shutil.rmtree(draft, ignore_errors=True)
    try:
        with zipfile.ZipFile(archive) as file:
            members = {name: PureWindowsPath(name) for name in file.namelist()}
            if outside := [name for name, path in members.items() if path.anchor or ".." in path.parts]:
                raise UserError(
                    f"{archive}: it was refused, as {', '.join(outside)} would land outside its folder."
                )
            found = [
                [name for name, path in members.items() if fnmatch(path.name, pattern)]
                for pattern in patterns
            ]
            if not all(found[:2]):
                raise UserError(f"{archive}: it does not hold {patterns[0]} and {patterns[1]}.")
            _say(f"Unpacking {archive.name}")
            file.extractall(draft, {name for names in found for name in names})
        shutil.rmtree(target, ignore_errors=True)
        draft.rename(target)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise UserError(
            f"{archive}: it is cut off, damaged, or a web page and no archive ({error})."
        ) from None
    finally:
        shutil.rmtree(draft, ignore_errors=True)


class _Progress:
    """pooch's progress bar as a line every few seconds, which reads as well in a log as in a terminal."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._total = self._done = 0
        self._shown = 0.0

    @property
    def total(self) -> int:
        return self._total

    @total.setter
    def total(self, size: int) -> None:
        """pooch sets this at the start of each attempt."""
        self._total, self._done = size, 0

    def update(self, size: int) -> None:
        self._done += size
        if time.monotonic() > self._shown + 5:
            self._shown = time.monotonic()
            share = f" of {self._total / 1e6:.1f}" if self._total else ""
            _say(f"{self._name}: {min(self._done, self._total or self._done) / 1e6:.1f}{share} MB")

    def reset(self) -> None:
        self._done = 0

    def close(self) -> None:
        _say(f"{self._name}: received")


def _say(text: str) -> None:
    print(text, file=sys.stderr, flush=True)
