"""A server."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Mapping

from ._http import Connection
from ._rows import Rows
from ._run import Resource, Run
from ._upload import list_files, send_files


def server_url(url: str | None) -> str:
    return url or os.environ.get("NPUSCOPE_SERVER") or "http://127.0.0.1:8710"


class Client(Resource):
    """`url` is the viewer's address, by default NPUSCOPE_SERVER. `token` is by default
    NPUSCOPE_TOKEN, and `ca_file`, the authority of the server's certificate, CURL_CA_BUNDLE."""

    def __init__(
        self, url: str | None = None, *, token: str | None = None, ca_file: str | None = None
    ) -> None:
        self.connection = Connection(server_url(url), token, ca_file)
        self.url = self.connection.url
        super().__init__(self, "")

    def page_url(self, path: str) -> str:
        return f"{self.url}/#{path}"

    def runs(self, **query: object) -> Rows:
        return self.list("runs", **query)

    def run(self, id: str) -> Run:
        """Raises Error if there is none."""
        if not id:
            raise ValueError("give a run's id, or a baseline's name")
        return Run(self, Run(self, id).get()["id"])

    def upload(
        self,
        path: str | os.PathLike[str],
        *,
        name: str | None = None,
        labels: Mapping[str, str] | None = None,
        settings: Mapping[str, object] | None = None,
        follow_links: bool = False,
        wait: bool = True,
    ) -> Run:
        """Sends a folder, an archive or one file, and returns when the run is ready."""
        root = Path(os.path.abspath(path))
        draft = {"name": name or root.name, "labels": labels or {}, "settings": settings or {}}
        run = Run(self, send_files(self.connection, list_files(root, follow_links), draft))
        return run.wait() if wait else run

    def __repr__(self) -> str:
        return f"<npuscope.Client {self.url}>"
