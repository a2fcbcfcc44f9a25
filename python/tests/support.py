"""Synthetic jobs and real servers. NPUSCOPE_BINARY names the program."""

import atexit
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

BINARY = os.environ["NPUSCOPE_BINARY"]


def temp_folder():
    folder = tempfile.mkdtemp(prefix="npuscope-test-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def demo(fault="ai_cpu"):
    folder = temp_folder() / "job"
    options = ["--ranks", "2", "--steps", "4", "--layers", "1", "--fault", fault]
    subprocess.run([BINARY, "demo", folder, *options], check=True, capture_output=True)
    return folder


def start_server(case):
    """Gives its address. It ends with the class of tests."""
    options = ["--listen", "127.0.0.1:0", "--log-requests", "none", "--data", temp_folder()]
    process = subprocess.Popen([BINARY, "serve", *options], stdout=subprocess.PIPE, text=True)
    case.addClassCleanup(process.communicate)
    case.addClassCleanup(process.terminate)
    return process.stdout.readline().split()[-1]
