"""Standard output that fails, or is no UTF-8, under every command."""

import errno
import io
import os
import subprocess
import sys
from pathlib import Path

import pytest

from forewave.resources import resource
from forewave_app.cli import main

SUNSPOTS = str(resource("samples", "sunspots.csv"))
COMMANDS = [
    ["predict", SUNSPOTS, "--order", "2"],
    ["arma", SUNSPOTS, "--order", "1,0", "--json"],
    ["batch", SUNSPOTS, "--order", "2"],
    ["generate", str(resource("samples", "ring-down.sig"))],
    ["--help"],
]


class Failing(io.StringIO):
    def __init__(self, number):
        super().__init__()
        self.error = OSError(number, os.strerror(number))

    def write(self, _text):
        raise self.error


@pytest.mark.parametrize("words", COMMANDS, ids=lambda words: words[0])
def test_a_full_disk_is_told_and_so_is_a_closed_pipe_which_is_no_error(words, monkeypatch, capsys):
    for number, status in ((errno.ENOSPC, 2), (errno.EPIPE, 0), (errno.EINVAL, 0)):
        monkeypatch.setattr(sys, "stdout", Failing(number))
        assert main(words) == status
        assert ("standard output: No space" if status else "Standard output was closed") in capsys.readouterr().err


def test_results_are_utf8_without_a_mark_under_any_code_page(monkeypatch):
    monkeypatch.setattr(sys, "stdout", stream := io.TextIOWrapper(io.BytesIO(), "cp1251"))
    assert main(COMMANDS[2]) == 0
    assert stream.buffer.getvalue().startswith("Name,Model,r²".encode())


def test_notes_that_cannot_be_shown_stop_no_work(monkeypatch, tmp_path):
    monkeypatch.setattr(sys, "stderr", Failing(errno.EIO))
    assert main([*COMMANDS[0], "-o", str(tmp_path / "a.csv")]) == 0
    assert (tmp_path / "a.csv").exists()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_short_output_does_not_fail_again_at_exit():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([sys.executable, "-m", "forewave_app", "--version"], stdout=full, stderr=subprocess.PIPE)
    assert (done.returncode, done.stderr.count(b"\n")) == (2, 1)
