"""A server of this process alone: `npuscope serve --private`."""

from __future__ import annotations

import atexit
import os
import shutil
import subprocess
import threading
from typing import Mapping

from ._client import Client
from ._http import Error
from ._run import Run


class PrivateServer(Client):
    """It ends, and removes its data, when its input is closed: also if this process is killed."""

    def __init__(self) -> None:
        program = os.environ.get("NPUSCOPE_BINARY") or shutil.which("npuscope")
        if not program:
            raise Error("no_program", "put the npuscope program on PATH, or in NPUSCOPE_BINARY")
        # In a session of its own, it outlives the Ctrl-C that interrupts a notebook's cell.
        self.process = subprocess.Popen(
            [program, "serve", "--private"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        assert self.process.stdout
        lines = [self.process.stdout.readline().split() for _ in range(2)]
        if not all(lines):
            self.close()
            raise Error("no_program", f"{program} could not serve; see its standard error")
        self._token, url = (words[-1] for words in lines)
        super().__init__(url, token=self._token)
        atexit.register(self.close)

    def page_url(self, path: str) -> str:
        return f"{super().page_url(path)}?token={self._token}"

    def close(self) -> None:
        self.process.terminate()
        self.process.communicate()


_server: PrivateServer | None = None
_starting = threading.Lock()


def open(
    path: str | os.PathLike[str],
    *,
    name: str | None = None,
    settings: Mapping[str, object] | None = None,
    follow_links: bool = False,
) -> Run:
    """Analyses a folder, an archive or one file on this machine. All runs of this process share one
    private server, so they can be compared; it keeps nothing once the process has ended."""
    global _server
    with _starting:
        if _server is None or _server.process.poll() is not None:
            _server = PrivateServer()
    return _server.upload(path, name=name, settings=settings, follow_links=follow_links)
