"""The `on_trace_ready` handler of torch.profiler and torch_npu.profiler."""

from __future__ import annotations

import collections
import json
import logging
import os
import subprocess
import sys
import threading
import time
import uuid
from pathlib import Path
from typing import Any, Mapping

log = logging.getLogger("npuscope")

_windows: collections.Counter[str] = collections.Counter()  # Sent by this process, by name.
_job_id: str | None = None


def _distributed() -> Any:
    module = sys.modules.get("torch.distributed")
    return module if module and module.is_available() and module.is_initialized() else None


def _agree_on_job_id() -> str | None:
    """The first rank to ask sets it in the job's store, so no rank waits for another. Launchers'
    variables would not do: two jobs often have the same."""
    global _job_id
    if _job_id is None and (distributed := _distributed()):
        store = distributed.distributed_c10d._get_default_store()
        _job_id = store.compare_set("npuscope/job", "", uuid.uuid4().hex).decode()
    return _job_id


class TraceHandler:
    """Made by on_trace_ready()."""

    def __init__(self, order: dict[str, Any], folder: Path, token: str | None) -> None:
        self.urls: list[str] = []  # Of the runs that have had this rank's profile.
        self._order = order
        self._folder = folder
        self._token = token
        self._senders: list[threading.Thread] = []
        self._handled: set[Path] = set()
        self._npu_handler: Any = None
        try:
            if "torch_npu" in sys.modules:  # It must know its folder before it starts to record.
                make = sys.modules["torch_npu"].profiler.tensorboard_trace_handler
                self._npu_handler = make(str(folder), analyse_flag=False)
            _agree_on_job_id()
        except Exception:
            log.warning("npuscope could not prepare for the profile", exc_info=True)

    def __call__(self, profile: Any) -> None:
        try:
            _windows[self._order["name"]] += 1
            self._start_sender(self._save(profile))
        except Exception:
            log.warning("npuscope could not send the profile in %s", self._folder, exc_info=True)

    def wait(self, timeout: float | None = None) -> bool:
        """Waits for the uploads so far, and tells whether all have succeeded."""
        started = time.monotonic()
        for sender in self._senders:
            sender.join(None if timeout is None else max(timeout - time.monotonic() + started, 0))
        return 0 < len(self.urls) == len(self._senders)

    def _save(self, profile: Any) -> list[Path]:
        self._folder.mkdir(parents=True, exist_ok=True)
        if type(profile).__module__.startswith("torch_npu"):
            self._npu_handler(profile)
            fresh = {*self._folder.glob("*_ascend_pt")} - self._handled
            self._handled |= fresh
            if not fresh:
                raise FileNotFoundError("torch_npu wrote no *_ascend_pt folder")
            return sorted(fresh)
        path = self._folder / f"{len(self._senders) + 1}.pt.trace.json"
        profile.export_chrome_trace(str(path))
        return [path]

    def _start_sender(self, paths: list[Path]) -> None:
        """A process takes no share of the job's interpreter, and goes on after the job has ended.
        It holds none of the job's output open, for which a pipe would wait."""
        name = self._order["name"]
        job = self._order["key"] or _agree_on_job_id() or self._folder.name
        order = {
            **self._order,
            "key": f"{job}/{uuid.uuid5(uuid.NAMESPACE_OID, name).hex}/{_windows[name]}",
            "paths": [str(path) for path in paths],
        }
        home = str(Path(__file__).parent.parent)
        start = "import sys; sys.path.insert(0, sys.argv[1]); from npuscope._sender import main"
        log_path = self._folder / f"{len(self._senders) + 1}.log"
        with log_path.open("wb") as output:
            process = subprocess.Popen(
                [sys.executable, "-c", f"{start}; main(sys.argv[2])", home, json.dumps(order)],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, "NPUSCOPE_TOKEN": self._token} if self._token else None,
                start_new_session=True,
            )
        sender = threading.Thread(target=self._report, args=(process, log_path), daemon=True)
        self._senders.append(sender)
        sender.start()

    def _report(self, process: subprocess.Popen[bytes], log_path: Path) -> None:
        status = process.wait()
        last_line = log_path.read_text(errors="replace").strip().rpartition("\n")[2]
        if status == 0:
            self.urls.append(last_line)
            log.info("npuscope has the profile: %s", last_line)
        else:
            log.warning("npuscope could not send the profile in %s: %s", self._folder, last_line)


def on_trace_ready(
    url: str | None = None,
    *,
    name: str = "profile",
    labels: Mapping[str, str] | None = None,
    key: str | None = None,
    directory: str | os.PathLike[str] = "npuscope-profiles",
    token: str | None = None,
    ca_file: str | None = None,
) -> TraceHandler:
    """A handler that saves each profile below `directory` and sends it in the background. It never
    raises. The ranks of a torch.distributed job, or processes with the same `key`, share one run
    for each window of the profiler's schedule."""
    order = {"url": url, "name": name, "labels": {**(labels or {})}, "key": key, "ca_file": ca_file}
    distributed = _distributed()
    rank = distributed.get_rank() if distributed else os.environ.get("RANK", "0")
    folder = Path(os.path.abspath(directory), f"rank{rank}-{uuid.uuid4().hex[:12]}")
    return TraceHandler(order, folder, token)
