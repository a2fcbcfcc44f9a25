"""Sends files through the resumable uploads of the API."""

from __future__ import annotations

import hashlib
import os
import time
import warnings
from pathlib import Path
from typing import Any, Callable, Iterator, Mapping

from ._http import Connection, Error

PIECE_BYTES = 8 << 20
PAUSES_SECONDS = (0.5, 1, 2, 4, 8, 15, 30, 30, 30, 30, 30)
PASSING_CODES = ("unreachable", "shutting_down", "file_busy", "offset_mismatch")


def list_files(root: Path, follow_links: bool) -> dict[str, Path]:
    """By their paths in the upload. Whoever can write to the folder can put a link to a private
    file there, so by default a link is followed only if it ends inside."""
    inside = root.resolve(strict=True)
    if not root.is_dir():
        return {root.name: root}

    def walk(folder: Path, above: tuple[Path, ...]) -> Iterator[Path]:
        for path in sorted(folder.iterdir()):
            real = Path(os.path.realpath(path))
            if not follow_links and inside not in real.parents:
                warnings.warn(f"{path} leads out of the folder; see follow_links", stacklevel=2)
            elif path.is_file():
                yield path
            elif path.is_dir() and real not in above:
                yield from walk(path, (*above, real))
            else:
                warnings.warn(f"{path} is no file or new folder, and is skipped", stacklevel=2)

    files = {path.relative_to(root).as_posix(): path for path in walk(root, (inside,))}
    if not files:
        raise Error("empty_upload", f"{root} has no files")
    return files


def _persist(attempt: Callable[[bool], dict[str, Any]]) -> dict[str, Any]:
    """`attempt` is told whether it has failed before."""
    for count, pause in enumerate(PAUSES_SECONDS):
        try:
            return attempt(count > 0)
        except Error as error:
            if error.code not in PASSING_CODES:
                raise
        time.sleep(pause)
    return attempt(True)


def _send_file(connection: Connection, upload: str, name: str, path: Path) -> None:
    with path.open("rb") as file:
        size = os.fstat(file.fileno()).st_size
        digest = hashlib.sha256()
        while piece := file.read(min(PIECE_BYTES, size - file.tell())):
            digest.update(piece)
        query = {"path": name, "size": size, "sha256": digest.hexdigest()}
        offset = 0

        def send_piece(is_resuming: bool) -> dict[str, Any]:
            start = offset
            if is_resuming:
                arrived = connection.json("GET", upload)["files"]
                start = next((each["size_bytes"] for each in arrived if each["path"] == name), 0)
            file.seek(start)
            piece = file.read(min(PIECE_BYTES, size - start))
            if not piece and start < size:
                raise Error("file_changed", f"{path} became shorter while it was sent")
            return connection.json("PUT", f"{upload}/files", {**query, "offset": start}, piece)

        while not (state := _persist(send_piece))["whole"]:
            offset = state["size_bytes"]


def send_files(
    connection: Connection, files: Mapping[str, Path], draft: Mapping[str, object]
) -> str:
    """Returns the run's id. Senders whose `draft` has the same `key` share one run."""
    is_shared = "key" in draft

    def start(_: bool) -> dict[str, Any]:
        return connection.json("POST", "/uploads", body=draft)

    # Someone is waiting for an upload of their own, and should hear of a wrong address at once.
    started = _persist(start) if is_shared else start(False)
    upload = f"/uploads/{started['id']}"
    for name, path in files.items():
        _send_file(connection, upload, name, path)
    _persist(lambda _: connection.json("POST", f"{upload}/complete", {"partial": is_shared}))
    return str(started["run"])
