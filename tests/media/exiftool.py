"""One ExifTool for many tests, since starting it takes far longer than reading a file."""

import json
import shutil
import subprocess

import pytest


class ExifTool:
    def __init__(self, process):
        self._process = process

    def run(self, *arguments):
        """What it prints. It must succeed."""
        words = [*arguments, "-echo3", "status=${status}", "-execute"]
        print(*words, sep="\n", file=self._process.stdin, flush=True)
        printed = ""
        while (line := self._process.stdout.readline()) not in ("{ready}\n", ""):
            printed += line
        printed, _, status = printed.rpartition("status=")
        assert status == "0\n", printed
        return printed

    def xmp(self, file):
        [found] = json.loads(self.run("-json", "-G1", "-struct", "-XMP:all", "-Warning", file))
        return found


@pytest.fixture(scope="module")
def exiftool():
    if not shutil.which("exiftool"):
        pytest.skip("needs `exiftool` on the PATH")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "encoding": "utf-8"}
    with subprocess.Popen(["exiftool", "-stay_open", "True", "-@", "-"], **pipes) as process:
        yield ExifTool(process)
        process.kill()
