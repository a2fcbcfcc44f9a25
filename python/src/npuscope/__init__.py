"""Send profiles to an npuscope server, and read its answers. The manual is docs/python.md."""

from ._client import Client
from ._http import Error
from ._private import open
from ._profiler import TraceHandler, on_trace_ready
from ._rows import Rows
from ._run import Capture, Run

__all__ = ["Capture", "Client", "Error", "Rows", "Run", "TraceHandler", "on_trace_ready", "open"]
