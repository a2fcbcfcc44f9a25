"""The handler, with stand-ins for the two profilers."""

import json
import shutil
import socket
import sys
import unittest
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import npuscope
from npuscope import _profiler
from support import demo, start_server, temp_folder


class TorchProfile:
    def __init__(self, rank):
        self.rank = rank

    def export_chrome_trace(self, path):
        event = {
            "ph": "X",
            "name": "aten::mm",
            "cat": "cpu_op",
            "pid": 1,
            "tid": 1,
            "ts": 1,
            "dur": 1,
        }
        trace = {"distributedInfo": {"rank": self.rank}, "traceEvents": [event]}
        Path(path).write_text(json.dumps(trace))


def as_new_process(rank, store):
    def compare_set(key, _, value):
        return store.setdefault(key, value).encode()

    distributed = SimpleNamespace(
        get_rank=lambda: rank,
        distributed_c10d=SimpleNamespace(
            _get_default_store=lambda: SimpleNamespace(compare_set=compare_set)
        ),
    )
    _profiler._windows.clear()
    return mock.patch.multiple(_profiler, _job_id=None, _distributed=lambda: distributed)


class HandlerTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.client = npuscope.Client(start_server(cls))

    def handler(self, url=None):
        return npuscope.on_trace_ready(url or self.client.url, directory=temp_folder())

    def captures_of(self, url):
        return self.client.run(url.rpartition("/")[2]).wait().list("captures")

    def test_each_window_of_each_job_is_one_run_of_all_its_ranks(self):
        urls = set()
        for store in ({}, {}):
            for rank in (0, 1):
                with as_new_process(rank, store):
                    handler = self.handler()
                    handler(TorchProfile(rank))
                    handler(TorchProfile(rank))
                self.assertTrue(handler.wait())
                urls.update(handler.urls)
        ranks = [[capture["rank"] for capture in self.captures_of(url)] for url in urls]
        self.assertEqual(ranks, [[0, 1]] * 4)

    def test_sends_the_folder_that_torch_npu_writes(self):
        recorded = next(demo().glob("*rank1*"))

        def tensorboard_trace_handler(folder, analyse_flag):
            self.assertFalse(analyse_flag)
            return lambda _: shutil.copytree(recorded, Path(folder, recorded.name))

        profiler = SimpleNamespace(tensorboard_trace_handler=tensorboard_trace_handler)
        with mock.patch.dict(sys.modules, torch_npu=SimpleNamespace(profiler=profiler)):
            handler = self.handler()
        handler(type("profile", (), {"__module__": "torch_npu.profiler.profiler"})())
        self.assertTrue(handler.wait())
        [capture] = self.captures_of(handler.urls[0])
        self.assertEqual((capture["rank"], capture["source"]), (1, "trace"))

    def test_a_silent_server_does_not_hold_the_job(self):
        with socket.create_server(("127.0.0.1", 0)) as silent:
            handler = self.handler(f"http://127.0.0.1:{silent.getsockname()[1]}")
            handler(TorchProfile(0))
            connection, _ = silent.accept()
            self.assertFalse(handler.wait(0))
            with self.assertLogs("npuscope", "WARNING") as logs, connection:
                connection.recv(65536)
                connection.sendall(b"HTTP/1.1 404 No\r\nContent-Length: 0\r\n\r\n")
                self.assertFalse(handler.wait())
        self.assertIn("404", logs.output[0])
        self.assertEqual(len([*handler._folder.glob("*.json")]), 1)

    def test_a_failure_to_save_is_only_logged(self):
        handler = self.handler()
        with self.assertLogs("npuscope", "WARNING"):
            handler(mock.Mock(**{"export_chrome_trace.side_effect": OSError("disk full")}))
        self.assertFalse(handler.wait())
