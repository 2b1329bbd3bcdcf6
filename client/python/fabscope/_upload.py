"""Sends one run: plan, create, write the pieces, finish."""

from __future__ import annotations

import base64
import uuid
from pathlib import Path
from typing import Sequence

from ._connection import Connection, Message
from ._errors import FabscopeError
from ._files import LocalFile
from ._offer import Offer

# Well within a server's limits.
_BATCH_BYTES = 6 << 20
_BATCH_FILES = 5000


def _base64(data: bytes) -> str:
    return base64.b64encode(data).decode()


def _batches(offer: Offer) -> list[list[str]]:
    batches: list[list[str]] = [[]]
    size = 0
    for path, head in offer.heads.items():
        if size > _BATCH_BYTES or len(batches[-1]) == _BATCH_FILES:
            batches.append([])
            size = 0
        batches[-1].append(path)
        size += len(path) + len(head)
    return batches


def _plan(connection: Connection, parent: str, spec: Message, offer: Offer) -> Message:
    def ask(paths: Sequence[str]) -> Message:
        files = [
            {"path": path, "head": _base64(offer.heads[path]), "named": offer.files[path].is_named}
            for path in paths
        ]
        request: Message = {"parent": parent, "files": files, "array": spec["array"]}
        request["withheldCount"] = len(offer.files) - len(paths)
        return connection.call("UploadService/PlanUpload", request)

    answers = [ask(batch) for batch in _batches(offer)]
    if len(answers) == 1:
        return answers[0]
    # The files that matter are spread over the batches, and must be judged together.
    wanted = set(offer.included)
    for answer in answers:
        wanted.update(file["path"] for file in answer["files"] if file["send"] or file["format"])
        wanted.update(answer["listedPaths"])
    return ask([path for path in offer.heads if path in wanted])


def choose_files(
    connection: Connection,
    parent: str,
    spec: Message,
    target: Path,
    include: Sequence[str],
    exclude: Sequence[str],
) -> list[LocalFile]:
    signatures = connection.call("UploadService/ListSignatures", {"parent": parent})["signatures"]
    offer = Offer(target, signatures, include, exclude)
    plan = _plan(connection, parent, spec, offer)
    # A build can fail before it writes a report, and is a run all the same.
    if spec["failed"] and not plan["runFolders"]:
        return []
    if plan["refusal"]:
        is_several = len(plan["runFolders"]) > 1
        raise FabscopeError(plan["refusal"], "SEVERAL_RUNS" if is_several else "NO_PROFILING_FILES")
    wanted = offer.included.union(file["path"] for file in plan["files"] if file["send"])
    # Whatever a server answers, only a file that was offered is sent.
    return [offer.files[path] for path in offer.heads if path in wanted]


def send_run(
    connection: Connection, parent: str, spec: Message, files: Sequence[LocalFile]
) -> Message:
    described = [{"path": file.path, "sizeBytes": file.size()} for file in files]
    upload = connection.call(
        "UploadService/CreateUpload",
        {"parent": parent, "requestId": uuid.uuid4().hex, "spec": spec, "files": described},
    )
    for file_index, file in enumerate(files):
        for piece_index, piece in enumerate(file.blocks(upload["pieceSizeBytes"])):
            file.check_unchanged()
            place = {"upload": upload["name"], "fileIndex": file_index, "pieceIndex": piece_index}
            connection.call("UploadService/WritePiece", {**place, "plain": _base64(piece)})
    for file in files:
        file.check_unchanged()
    return connection.call("UploadService/FinishUpload", {"name": upload["name"]})
