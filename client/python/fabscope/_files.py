"""The files below a path, as they are when an upload begins."""

from __future__ import annotations

import bz2
import gzip
import io
import lzma
import os
import re
import zlib
from dataclasses import dataclass
from fnmatch import fnmatchcase
from glob import escape
from pathlib import Path, PurePosixPath
from typing import Callable, Iterator, Sequence

from ._errors import FabscopeError

_UNPACKERS: dict[str, Callable[[Path], io.BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".xz": lzma.LZMAFile,
    ".bz2": bz2.BZ2File,
}
_READ_ERRORS = (OSError, EOFError, lzma.LZMAError, zlib.error)


def _stamp(source: Path) -> tuple[int, ...]:
    # The time of change moves even where a program sets the time of writing back.
    status = source.stat()
    return (status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns)


@dataclass
class LocalFile:
    """`path` is its name in the run, without the suffix of a compression."""

    path: str
    source: Path
    is_named: bool
    stamp: tuple[int, ...]

    @property
    def path_on_disk(self) -> str:
        return str(PurePosixPath(self.path).with_name(self.source.name))

    def blocks(self, size: int) -> Iterator[bytes]:
        unpack = _UNPACKERS.get(self.source.suffix)
        try:
            with unpack(self.source) if unpack else self.source.open("rb") as stream:
                yield from iter(lambda: stream.read(size), b"")
        except _READ_ERRORS as error:
            raise FabscopeError(f"cannot read {self.source}: {error}", "UNREADABLE_FILE") from error

    def head(self, size: int) -> bytes:
        return next(self.blocks(size), b"")

    def size(self) -> int:
        packed = self.stamp[0]
        if self.source.suffix not in _UNPACKERS:
            return packed
        total = 0
        for block in self.blocks(1 << 20):
            total += len(block)
            if total > (256 << 20) + 500 * packed:
                raise FabscopeError(
                    f"{self.source} unpacks to far more than a trace would; unpack it yourself",
                    "LIMIT_EXCEEDED",
                )
        return total

    def check_unchanged(self) -> None:
        if not self.source.exists() or _stamp(self.source) != self.stamp:
            raise FabscopeError(
                f"{self.source} changed during the upload, so nothing is stored; upload again "
                "once its program has ended",
                "UNREADABLE_FILE",
            )


def _as_python_glob(glob: str) -> str:
    """The command also negates a set with ^, and takes a character after a backslash as it is."""
    plain = re.sub(
        r"\\(.)", lambda escaped: escape(escaped[1]), glob.replace(os.sep, "/").replace("[^", "[!")
    )
    return str(PurePosixPath(plain))


def matches_glob(path: str, globs: Sequence[str]) -> bool:
    """By the file or a folder above it, either by its path or by its name."""
    parts = [PurePosixPath(path), *PurePosixPath(path).parents][:-1]
    return any(
        fnmatchcase(text, _as_python_glob(glob))
        for glob in globs
        for part in parts
        for text in (str(part), part.name)
    )


def _sources_below(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if name != ".git")
        yield from (Path(parent, name) for name in sorted(names))


def describe(source: Path, root: Path, *, is_named: bool = False) -> LocalFile | None:
    """Nothing if it is no ordinary file, or has just been removed."""
    path = source.relative_to(root)
    if source.suffix in _UNPACKERS:
        path = path.with_suffix("")
    try:
        stamp = _stamp(source)
    except OSError:
        return None
    return LocalFile(path.as_posix(), source, is_named, stamp) if source.is_file() else None


def collect(target: Path, exclude: Sequence[str]) -> dict[str, LocalFile]:
    if not target.exists():
        raise FabscopeError(
            f"{target} does not exist; give the folder that the program ran in", "NOT_FOUND"
        )
    is_folder = target.is_dir()
    root = target if is_folder else target.parent
    files: dict[str, LocalFile] = {}
    for source in _sources_below(target) if is_folder else [target]:
        file = describe(source, root, is_named=not is_folder)
        if file and not any(
            matches_glob(path, exclude) for path in (file.path, source.relative_to(root).as_posix())
        ):
            # In the order of names, a plain file comes before its compressed copies.
            files.setdefault(file.path, file)
    return files
