"""A run, and one of its captures."""

from __future__ import annotations

import html
import time
from typing import TYPE_CHECKING, Any, Mapping, Sequence

from ._http import Error, quote
from ._rows import Rows, fetch_rows

if TYPE_CHECKING:
    from ._client import Client

POLL_SECONDS = 0.1
LONGEST_POLL_SECONDS = 2.0


class Resource:
    """Something with routes below it."""

    def __init__(self, client: Client, path: str) -> None:
        self.client = client
        self._path = path

    def _below(self, route: str) -> str:
        return f"{self._path}/{route.strip('/')}".rstrip("/")

    def get(self, route: str = "", **query: object) -> dict[str, Any]:
        """The reply of a route below this one, such as "health"."""
        return self.client.connection.json("GET", self._below(route), query)

    def list(self, route: str, **query: object) -> Rows:
        """Every item of a list below this one. `query` has its filters, `sort` and `limit`."""
        return fetch_rows(self.client.connection, self._below(route), query)


class Capture(Resource):
    """One profiled process."""


class Run(Resource):
    """One upload, with its answers."""

    def __init__(self, client: Client, id: str) -> None:
        super().__init__(client, f"/runs/{quote(id)}")
        self.id = id

    @property
    def url(self) -> str:
        """Its page in the viewer."""
        return self.client.page_url(self._path)

    def wait(self, timeout: float | None = None) -> Run:
        """Returns once its latest analysis has succeeded, and raises Error if that has failed."""
        started = time.monotonic()
        while (run := self.get())["state"] in ("receiving", "queued", "running"):
            waited = time.monotonic() - started
            if timeout is not None and waited >= timeout:
                raise TimeoutError(f"run {self.id} is still {run['state']}")
            time.sleep(min(POLL_SECONDS + waited / 10, LONGEST_POLL_SECONDS))
        if run["error"]:
            raise Error(run["error"]["code"], run["error"]["detail"])
        return self

    def verdict(self, lang: str = "en") -> str:
        return str(self.get("findings", lang=lang, limit=1)["verdict"])

    def findings(self, **query: object) -> Rows:
        """What slows the job, largest gain first."""
        return self.list("findings", **query)

    def plan(self, **query: object) -> Rows:
        """The fixes in the order in which they pay."""
        return self.list("plan", **query)

    def capture(self, rank: int | None = None) -> Capture:
        """That of a rank. With no rank, the run's only one."""
        found = [each for each in self.list("captures") if rank in (None, each["rank"])]
        if len(found) != 1:
            whose = "" if rank is None else f" of rank {rank}"
            raise LookupError(f"the run has {len(found)} captures{whose}; see run.list('captures')")
        return Capture(self.client, self._below(f"captures/{found[0]['id']}"))

    def sql(self, text: str) -> Rows:
        """One SELECT over all ranks."""
        body = {"sql": text, "big_integers": True}
        result = self.client.connection.json("POST", self._below("sql"), body=body)
        columns = result["columns"]
        if len(set(columns)) < len(columns):
            raise ValueError(f"two of the columns {columns} have one name; rename one with AS")
        return Rows((dict(zip(columns, row)) for row in result["rows"]), columns)

    def what_if(
        self, changes: Mapping[str, object] | Sequence[Mapping[str, object]]
    ) -> dict[str, Any]:
        """Predicts the time after one change, or after several."""
        body = {"changes": [changes] if isinstance(changes, Mapping) else [*changes]}
        return self.client.connection.json("POST", self._below("what-if"), body=body)

    def compare(self, baseline: Run | str, **query: object) -> dict[str, Any]:
        """Against another run of the same server, or the name of a baseline."""
        if isinstance(baseline, Run):
            if baseline.client.url != self.client.url:
                raise ValueError("the two runs are on different servers")
            baseline = baseline.id
        return self.client.get("compare", run=self.id, baseline=baseline, **query)

    def html(self) -> str:
        """The report as one page that needs no server."""
        return self.client.connection.send("GET", self._below("report.html")).decode()

    def __repr__(self) -> str:
        return f"<npuscope.Run {self.id} on {self.client.url}>"

    def _repr_html_(self) -> str:
        """Whole, since a notebook's reader may not be able to reach the server."""
        try:
            page = html.escape(self.html())
        except Error as error:
            return f"<p>{html.escape(f'{self!r}: {error}')}</p>"
        style = "width: 100%; height: 720px; border: 1px solid #8884"
        return f'<iframe sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
