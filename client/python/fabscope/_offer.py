"""Decides on this machine which files the server may hear of, by the rules in upload.proto."""

from __future__ import annotations

import json
import posixpath
import re
from contextlib import suppress
from pathlib import Path
from typing import Iterator, Sequence

from ._connection import Message
from ._errors import FabscopeError
from ._files import LocalFile, collect, describe, matches_glob

_SIGNATURE_BYTES = 4096
_LONG_HEAD_BYTES = 256 << 10
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|zst)$", re.IGNORECASE)


def _is_hidden(path: str) -> bool:
    # No tool writes a hidden file, and that is where secrets are kept.
    return "/." in "/" + path


def _text_of(head: bytes) -> str:
    if head.startswith((b"\xff\xfe", b"\xfe\xff")):
        return head[2:].replace(b"\0", b"").decode("latin-1")
    return re.sub(rb"^\xef\xbb\xbf", b"", head).decode("latin-1")


def _signature_of(file: LocalFile, signatures: Sequence[Message]) -> Message | None:
    try:
        text = _text_of(file.head(_SIGNATURE_BYTES))
    except FabscopeError:
        # It is then known by its name or its run summary, and fails the upload if it is needed.
        text = ""
    name = posixpath.basename(file.path)
    for signature in signatures:
        barred = signature["unlessNamePattern"]
        flags = re.ASCII | (re.IGNORECASE if signature["ignoreCase"] else 0)
        if (
            re.search(signature["namePattern"], name, re.IGNORECASE)
            and not (barred and re.search(barred, name, re.IGNORECASE))
            and all(re.search(pattern, text, flags) for pattern in signature["contentPatterns"])
        ):
            return signature
    return None


def _matching(known: dict[str, Message]) -> set[str]:
    formats = {signature["format"] for signature in known.values()}
    visible = [path for path in known if not _is_hidden(posixpath.dirname(path))]
    programs = [path for path in visible if known[path]["format"] == "elf"]
    chosen = {
        path
        for path, signature in known.items()
        if not signature["onlyIfNamed"] and not signature["besideFormats"]
    }
    chosen.update(
        path
        for path in visible
        if formats.intersection(known[path]["besideFormats"])
        # Only one program wrote a profile, and the others must stay on the machine.
        and (path not in programs or len(programs) == 1)
    )
    return chosen or {path for path in known if known[path]["orAlone"] and not _is_hidden(path)}


def _listed_paths(summary: LocalFile) -> Iterator[str]:
    # The summary may be cut short, so its entries are taken one by one.
    text = _text_of(summary.head(_LONG_HEAD_BYTES)).encode("latin-1").decode(errors="replace")
    rest = re.split(r'"files"\s*:\s*\[', text, maxsplit=1)[1:]
    entry_pattern = re.compile(r'\s*,?\s*(\{(?:[^{}"]|"(?:[^"\\]|\\.)*")*\})')
    entry = entry_pattern.match(rest[0]) if rest else None
    while entry:
        with suppress(ValueError):
            name = posixpath.normpath(str(json.loads(entry[1]).get("name")).replace("\\", "/"))
            # A way up starts with a dot, and so is hidden too.
            if not _is_hidden(name) and not re.match(r"/|\w:", name):
                yield posixpath.join(posixpath.dirname(summary.path), name)
        entry = entry_pattern.match(rest[0], entry.end())


class Offer:
    """The files to tell the server of, each with the start that it may see."""

    def __init__(
        self,
        target: Path,
        signatures: Sequence[Message],
        include: Sequence[str],
        exclude: Sequence[str],
    ) -> None:
        self.files = collect(target, exclude)
        matches = {path: _signature_of(file, signatures) for path, file in self.files.items()}
        known = {path: signature for path, signature in matches.items() if signature}
        self.included = {
            path
            for path, file in self.files.items()
            if matches_glob(path, include) or matches_glob(file.path_on_disk, include)
        }
        sizes = dict.fromkeys(self.included, _SIGNATURE_BYTES)
        for path in [path for path in known if known[path]["listsFiles"]]:
            listed = self._find_listed(self.files[path], exclude)
            sizes.update(dict.fromkeys(listed, _SIGNATURE_BYTES))
        sizes.update((path, known[path]["headBytes"]) for path in _matching(known))
        for path, file in self.files.items():
            if file.is_named:
                _refuse_archive(path)
                sizes[path] = _LONG_HEAD_BYTES
        self.heads = {path: self.files[path].head(size) for path, size in sorted(sizes.items())}

    def _find_listed(self, summary: LocalFile, exclude: Sequence[str]) -> list[str]:
        paths = [path for path in _listed_paths(summary) if not matches_glob(path, exclude)]
        folder = summary.source.parent
        for path in paths if summary.is_named else []:
            for suffix in ("", ".gz", ".xz", ".bz2", ".zst"):
                beside = describe(folder / (path + suffix), folder)
                if beside:
                    self.files.setdefault(beside.path, beside)
        by_lower_case = {path.lower(): path for path in self.files}
        found = []
        for path in paths:
            if path in self.files or path.lower() in by_lower_case:
                found.append(path if path in self.files else by_lower_case[path.lower()])
            elif path + ".zst" in self.files:
                _refuse_archive(path + ".zst")
        return found


def _refuse_archive(path: str) -> None:
    if _ARCHIVE.search(path):
        raise FabscopeError(
            f"this client cannot unpack {path}; unpack it first, or use `fabscope upload`",
            "UNREADABLE_FILE",
        )
