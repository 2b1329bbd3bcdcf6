"""Run by tests/scenarios/python.sh, against a real server and the installed package."""

import gzip
import json
import os
import re
import shutil
import subprocess
import tempfile
import threading
import unittest
import warnings
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from unittest import mock

import fabscope
from fabscope._connection import Connection

SOURCE = Path(__file__).resolve().parents[3]
SAMPLES = SOURCE / "deploy/samples"


def command(*words):
    return json.loads(subprocess.check_output(["fabscope", *words, "--format", "json"]))


class ClientTest(unittest.TestCase):
    def setUp(self):
        self.client = fabscope.Client()
        self.project = self.id().rpartition(".")[2]
        self.folder = Path(tempfile.mkdtemp(dir="."))
        warnings.simplefilter("ignore", fabscope.DataWarning)

    def files_of(self, run):
        return {file["path"]: file["sha256"] for file in command("show", run)["files"]}

    def test_the_example_of_the_manual_prints_what_it_shows(self):
        page = (SOURCE / "docs/reference/python.md").read_text()
        code, shown = re.search(r"(?s)```python\n(.*?)```\n\n```text\n(.*?)```", page).groups()
        printed = subprocess.check_output([os.environ["PYTHON"], "-c", code], cwd=SOURCE, text=True)
        self.assertEqual(printed.split(), shown.split())

    def test_a_folder_gives_the_run_that_the_command_gives(self):
        folders = [path for path in SAMPLES.iterdir() if path.is_dir()]
        if "FABSCOPE_CORPUS" in os.environ:
            corpus = Path(os.environ["FABSCOPE_CORPUS"])
            folders += [*corpus.glob("xrt/ultra96-mmult-[12]*"), *corpus.glob("npu/vecscalar*")]
            folders += {path.parent for path in corpus.glob("xrt/*/*.xz")}
        for folder in folders:
            with self.subTest(folder.name):
                run = self.client.upload(folder, project=self.project, test=folder.name)
                details = ["--project", self.project, "--test", folder.name, "--commit", ""]
                again = command("upload", folder, *details)
                self.assertEqual(self.files_of(run), self.files_of(again["name"]))
                self.assertEqual(command("show", run)["name"], again["name"])

    def test_no_other_file_is_mentioned_and_renamed_or_packed_ones_are_found(self):
        shutil.copytree(SAMPLES / "frames", self.folder, dirs_exist_ok=True)
        trace = self.folder / "native_trace.csv"
        (self.folder / "renamed.dat.gz").write_bytes(gzip.compress(trace.read_bytes()))
        trace.unlink()
        for name in ("MADEUP.txt", ".env", "MADEUP.mlir"):
            (self.folder / name).write_text("module { aie.device(npu1) { MADEUP } }")
        shutil.copy(SAMPLES / "firmware/firmware.elf", self.folder / "MADEUP.elf")
        with mock.patch.object(
            Connection, "_post", autospec=True, side_effect=Connection._post
        ) as post:
            run = self.client.upload(self.folder, project=self.project)
        sent = b"".join(call.args[2] for call in post.call_args_list)
        self.assertNotRegex(sent, rb"MADEUP|\.env")
        self.assertIn("renamed.dat", self.files_of(run))

    def test_patterns_choose_the_files_that_they_choose_in_the_command(self):
        shutil.copytree(SAMPLES / "frames", self.folder, dirs_exist_ok=True)
        for name in ("notes.txt", "Secret.txt", "n[1].txt"):
            (self.folder / name).write_text(name)
        (self.folder / "z.log.gz").write_bytes(gzip.compress(b"z"))
        include, exclude = ["*.txt", "*.gz"], ["[^n]*.txt", r"n\[1].txt"]
        run = self.client.upload(
            self.folder, project=self.project, include=include, exclude=exclude
        )
        flags = [f"--include={glob}" for glob in include]
        flags += [f"--exclude={glob}" for glob in exclude]
        again = command("upload", self.folder, "--project", self.project, "--commit", "", *flags)
        self.assertEqual(self.files_of(run), self.files_of(again["name"]))
        self.assertIn("notes.txt", self.files_of(run))

    def test_a_run_summary_brings_its_files_but_none_from_elsewhere(self):
        inner = self.folder / "run"
        shutil.copytree(SAMPLES / "frames", inner)
        summary = inner / "xrt.run_summary"
        listing = json.loads(summary.read_text())
        for name in ("../secret", ".secret", str((self.folder / "secret").resolve())):
            (inner / name).write_text("MADEUP")
            listing["files"].append({"name": name, "type": "VP_TRACE"})
        summary.write_text(json.dumps(listing))
        files = self.files_of(self.client.upload(summary, project=self.project))
        self.assertIn("native_trace.csv", files)
        self.assertNotRegex(" ".join(files), "secret")

    def test_a_file_that_changes_stores_nothing(self):
        shutil.copytree(SAMPLES / "frames", self.folder, dirs_exist_ok=True)
        post = Connection._post

        def rewrite_after_planning(connection, method, body):
            if method.endswith("CreateUpload"):
                trace = self.folder / "native_trace.csv"
                trace.write_bytes(trace.read_bytes().replace(b"7", b"8"))
            return post(connection, method, body)

        patch = mock.patch.object(Connection, "_post", rewrite_after_planning)
        with patch, self.assertRaisesRegex(fabscope.FabscopeError, "changed during"):
            self.client.upload(self.folder, project=self.project)
        self.assertNotIn(self.project, self.client.projects())

    def test_lists_come_whole_and_histories_and_diffs_as_frames(self):
        many = {f"m[{index}]": index for index in range(2500)}
        run = self.client.upload(project=self.project, test="many", metrics=many)
        self.assertEqual(self.client.metrics(run)["value"].sum(), sum(many.values()))
        for index in range(14):
            self.client.upload(
                project=self.project,
                name=f"r{index}",
                commit=f"c{index}",
                labels={"size": 8},
                metrics={"frame_ms": (40 if index < 8 else 50) + index % 3 / 10},
            )
        runs = self.client.runs(self.project, "test = default")
        self.assertEqual(list(runs["labels.size"]), ["8"] * 14)
        self.assertEqual(runs["order"].max(), 15)
        self.assertTrue(self.client.runs(self.project, "test = none").empty)
        self.assertEqual(
            list(self.client.history(self.project, "frame_ms")["value"][:2]), [40, 40.1]
        )
        self.assertEqual(list(self.client.changes(self.project)["commit"]), ["c8"])
        table = self.client.table(self.project, "frame_ms", max_runs=runs["order"].max())
        self.assertEqual(table["frame_ms"].count(), 14)
        diff = self.client.diff(f"{self.project}/r0", f"{self.project}/r9")
        self.assertEqual(diff.findings["effect"][0], "regression")

    def test_errors_have_their_reason_and_caveats_are_warnings(self):
        with self.assertRaises(fabscope.FabscopeError) as caught:
            self.client.metrics("none/latest")
        self.assertEqual(caught.exception.reason, "NOT_FOUND")
        run = self.client.upload(project=self.project, metrics={"a": 1})
        with self.assertRaisesRegex(fabscope.FabscopeError, "line 1, column 8"):
            self.client.sql(run, "SELECT nme FROM spans")
        with self.assertWarnsRegex(fabscope.DataWarning, "no trace"):
            self.client.sql(run, "SELECT count(*) FROM spans")
        with self.assertRaisesRegex(fabscope.FabscopeError, "check the address"):
            fabscope.Client("http://127.0.0.1:port").projects()
        # It is refused before any connection is made.
        with self.assertRaisesRegex(fabscope.FabscopeError, "in clear"):
            fabscope.Client("http://fabscope.invalid", token="fabscope_x")

    def test_only_a_call_that_is_safe_to_repeat_is_retried(self):
        statuses = [503, 503, 200, 503]

        class Restarting(BaseHTTPRequestHandler):
            def do_POST(self):
                self.rfile.read(int(self.headers["Content-Length"]))
                self.send_response(statuses.pop(0))
                self.end_headers()
                self.wfile.write(b'{"projects": [], "nextPageToken": ""}')

            def log_message(self, *_arguments):
                pass

        with HTTPServer(("127.0.0.1", 0), Restarting) as server:
            threading.Thread(target=server.serve_forever, daemon=True).start()
            client = fabscope.Client(f"http://127.0.0.1:{server.server_port}")
            self.assertEqual(client.projects(), [])
            with self.assertRaisesRegex(fabscope.FabscopeError, "HTTP 503"):
                client.call("RunService/DeleteRun", name="projects/p/runs/r")
            server.shutdown()


if __name__ == "__main__":
    unittest.main()
