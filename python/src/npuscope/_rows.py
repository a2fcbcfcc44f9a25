"""The form of every list."""

from __future__ import annotations

from typing import Any, Dict, Iterable, List, Mapping

from ._http import Connection

LARGEST_PAGE = 10_000


class Rows(List[Dict[str, Any]]):
    """A list of dicts."""

    def __init__(self, rows: Iterable[dict[str, Any]], columns: Iterable[str] = ()) -> None:
        super().__init__(rows)
        self._columns = [*columns]

    def frame(self) -> Any:
        """As a pandas.DataFrame. Whole numbers are `Int64`, which stays exact beside a null."""
        import pandas

        names = dict.fromkeys([*self._columns, *(key for row in self for key in row)])
        columns = {name: [row.get(name) for row in self] for name in names}
        return pandas.DataFrame(
            {name: pandas.Series(cells, dtype=_dtype(cells)) for name, cells in columns.items()}
        )


def _dtype(cells: list[Any]) -> str:
    known = [cell for cell in cells if cell is not None]
    kinds = {type(cell) for cell in known}
    largest = max((abs(cell) for cell in known if type(cell) is int), default=0)
    if kinds == {int} and largest < 2**63:
        return "Int64"
    if kinds and kinds <= {int, float} and largest <= 2**53:
        return "float64"
    return "boolean" if kinds == {bool} else "object"


def fetch_rows(connection: Connection, path: str, query: Mapping[str, object]) -> Rows:
    """Page after page, up to the query's `limit` if it has one."""
    limit = query.get("limit")
    if limit is not None and not (isinstance(limit, int) and limit > 0):
        raise ValueError("limit must be a whole number above 0")
    wanted: dict[str, object] = {**query, "limit": min(limit or LARGEST_PAGE, LARGEST_PAGE)}
    rows: list[dict[str, Any]] = []
    while True:
        page = connection.json("GET", path, wanted)
        if "items" not in page:
            raise ValueError(f"{path} is not a list; read it with get()")
        rows += page["items"]
        if page.get("next") is None or (limit and len(rows) >= limit):
            return Rows(rows[:limit])
        wanted["cursor"] = page["next"]
