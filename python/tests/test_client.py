import csv
import http.server
import io
import os
import subprocess
import sys
import threading
import time
import unittest
import zipfile
from decimal import Decimal
from unittest import mock

import npuscope
from npuscope import _upload
from support import demo, start_server, temp_folder


def originals(run):
    content = run.client.connection.send("GET", f"/runs/{run.id}/originals.zip")
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name.rpartition("/")[2]: archive.read(name) for name in archive.namelist()}


class ClientTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.client = npuscope.Client(start_server(cls))
        cls.job = demo()
        cls.job_run = cls.client.upload(cls.job, labels={"branch": "main", "at_ns": "7"})
        cls.table = next(cls.job.glob("*rank1*/*/kernel_details.csv"))

    def test_finds_predicts_and_compares(self):
        run = self.client.run(self.client.runs(label="branch=main")[0]["id"])
        [finding] = run.findings(code="ai_cpu_fallback")
        prediction = run.what_if(finding["changes"])
        saving = prediction["baseline_ns"] - prediction["predicted_ns"]
        self.assertEqual(saving, finding["replayed_ns"])
        self.assertIn("Training", run.verdict())
        [fixed] = self.client.upload(demo("none")).compare(run)["fixed_findings"]
        self.assertEqual(fixed["code"], "ai_cpu_fallback")

    def test_reads_every_page_with_exact_instants(self):
        with self.table.open() as file:
            rows = [row for row in csv.DictReader(file) if not row["Name"].startswith("hcom")]
        expected = sorted(int(Decimal(row["Start Time(us)"]) * 1000) for row in rows)
        with mock.patch("npuscope._rows.LARGEST_PAGE", 100):
            kernels = self.job_run.capture(1).list("slices", kind="kernel")
            self.assertEqual(len(self.job_run.capture(1).list("slices", limit=150)), 150)
        self.assertGreater(len(expected), 200)
        self.assertEqual(sorted(kernels.frame()["start_ns"].tolist()), expected)

    def test_reads_every_list_of_a_run_and_a_capture(self):
        self.assertEqual(self.job_run.get()["labels"]["at_ns"], "7")
        owners = {
            "/runs/{run}/captures/{capture}/": self.job_run.capture(0),
            "/runs/{run}/": self.job_run,
            "/": self.client,
        }
        read = 0
        for path, methods in self.client.get("openapi.json")["paths"].items():
            prefix = next(each for each in owners if path.startswith(each))
            route = path[len(prefix) :]
            if "{" in route or not route or "compare" in route or "get" not in methods:
                continue
            if "A page of the list" in str(methods["get"]):
                with self.subTest(path):
                    owners[prefix].list(route, limit=3)
                read += 1
        self.assertGreater(read, 60)

    def test_sql_keeps_integers_and_texts_apart(self):
        big = 2**63 - 1
        rows = self.job_run.sql(f"SELECT {big} AS n, '{big}' AS at_ns UNION ALL SELECT NULL, NULL")
        self.assertEqual(rows[0], {"n": big, "at_ns": str(big)})
        self.assertEqual((str(rows.frame()["n"].dtype), rows.frame()["n"][0]), ("Int64", big))
        self.assertEqual([*self.job_run.sql("SELECT 1 AS a WHERE 0").frame().columns], ["a"])
        self.assertRaisesRegex(ValueError, "one name", self.job_run.sql, "SELECT 1 AS a, 2 AS a")

    def test_failures_name_their_cause(self):
        junk = temp_folder()
        (junk / "notes.txt").write_text("no profile")
        for code, action in [
            ("bad_sql", lambda: self.job_run.sql("SELEC")),
            ("not_found", lambda: self.client.run("nothing")),
            ("bad_parameter", lambda: self.job_run.findings(colour="red")),
            ("nothing_usable", lambda: self.client.upload(junk)),
            ("empty_upload", lambda: self.client.upload(temp_folder())),
        ]:
            with self.subTest(code), self.assertRaises(npuscope.Error) as caught:
                action()
            self.assertEqual(caught.exception.code, code)
        self.assertRaises(LookupError, self.job_run.capture)

    def test_a_link_out_of_the_folder_is_not_sent(self):
        folder = temp_folder()
        (folder / "kernel_details.csv").write_bytes(self.table.read_bytes())
        (folder / "empty").touch()
        (folder / "private").symlink_to(self.job / "planted.json")
        with self.assertWarnsRegex(UserWarning, "leads out"):
            self.assertEqual({*originals(self.client.upload(folder))}, {self.table.name, "empty"})
        self.assertIn("private", originals(self.client.upload(folder, follow_links=True)))

    def test_an_upload_goes_on_after_lost_replies(self):
        client = npuscope.Client(self.client.url)
        send, pieces = client.connection.json, []

        def lose_every_third(method, *rest, **more):
            reply = send(method, *rest, **more)
            if method == "PUT":
                pieces.append(reply)
                if len(pieces) % 3 == 0:
                    raise npuscope.Error("unreachable", "lost")
            return reply

        client.connection.json = lose_every_third
        with mock.patch.multiple(_upload, PIECE_BYTES=10_000, PAUSES_SECONDS=(0,)):
            run = client.upload(self.table)
        self.assertGreater(len(pieces), 5)
        self.assertEqual(originals(run), {self.table.name: self.table.read_bytes()})

    def test_the_token_follows_no_redirect_and_takes_no_proxy_to_this_machine(self):
        seen = []

        class Redirect(http.server.BaseHTTPRequestHandler):
            def do_GET(self):
                seen.append(self.path)
                self.send_response_only(302)
                self.send_header("Location", "/elsewhere")
                self.end_headers()

        with http.server.HTTPServer(("127.0.0.1", 0), Redirect) as other:
            threading.Thread(target=other.serve_forever).start()
            url = f"http://127.0.0.1:{other.server_port}"
            try:
                with self.assertRaisesRegex(npuscope.Error, "302"):
                    npuscope.Client(url, token="secret").get("session")
                with mock.patch.dict(os.environ, http_proxy=url, no_proxy=""):
                    npuscope.Client(self.client.url).get("session")
            finally:
                other.shutdown()
        self.assertEqual(seen, ["/api/v1/session"])

    def test_shows_itself_in_a_notebook(self):
        self.assertRegex(
            self.job_run._repr_html_(), r'^<iframe sandbox="allow-scripts"[^<]*IndexPut'
        )


class PrivateServerTest(unittest.TestCase):
    def test_is_closed_to_others_and_ends_with_a_killed_process(self):
        folder = temp_folder()
        program = "import npuscope, sys; print(npuscope.open(sys.argv[1]).url, flush=True); input()"
        with subprocess.Popen(
            [sys.executable, "-c", program, demo()],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env={**os.environ, "TMPDIR": str(folder), "NPUSCOPE_BASE_PATH": "/of/a/team"},
        ) as process:
            url, _, page = process.stdout.readline().strip().partition("/#")
            self.assertRaisesRegex(npuscope.Error, "unauthorized", npuscope.Client(url).runs)
            self.assertEqual(len(npuscope.Client(url, token=page.split("=")[1]).runs()), 1)
            self.assertEqual([each.stat().st_mode & 0o077 for each in folder.iterdir()], [0])
            process.kill()
        deadline = time.monotonic() + 60
        while any(folder.iterdir()) and time.monotonic() < deadline:
            time.sleep(0.05)
        self.assertEqual([*folder.iterdir()], [])
