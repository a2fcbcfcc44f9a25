"""The process that a TraceHandler starts. Its last line is the run's address, or the failure."""

from __future__ import annotations

import importlib
import json
import os
import sys
import traceback
from pathlib import Path

from ._client import Client
from ._http import Error
from ._run import Run
from ._upload import list_files, send_files


def _export(folder: Path) -> None:
    """Without this step the server still reads the device's side, and says what is missing."""
    try:
        importlib.import_module("torch_npu.profiler.profiler").analyse(str(folder))
    except Exception:
        traceback.print_exc()


def main(order_json: str) -> None:
    order = json.loads(order_json)
    os.nice(10)
    files: dict[str, Path] = {}
    for path in map(Path, order["paths"]):
        prefix = path.parent.name
        if path.is_dir():
            _export(path)
            prefix += f"/{path.name}"
        files.update({f"{prefix}/{name}": file for name, file in list_files(path, False).items()})
    try:
        client = Client(order["url"], ca_file=order["ca_file"])
        draft = {key: order[key] for key in ("key", "name", "labels")}
        print(Run(client, send_files(client.connection, files, draft)).url)
    except Error as error:
        sys.exit(str(error))
