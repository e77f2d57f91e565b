import multiprocessing
import shutil
import subprocess
from functools import partial
from typing import ClassVar
from unittest.mock import Mock

import numpy as np
import pytest

import forewave as fw
from forewave.resources import resource

pytestmark = pytest.mark.skipif(not shutil.which("cc"), reason="needs a C compiler")

FAULTY = r"""
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include "forewave_acquisition.h"
static char fault[999];
static int given;
static double x[40], y[40];
int forewave_open(int version, const char *argument, int64_t *sets) { strcpy(fault, argument); return FOREWAVE_OK; }
int forewave_next(forewave_set *set) {
    for (int i = 0; i < 40; i++) { x[i] = 10 + 2 * i; y[i] = sin(i); }
    set->count = 40; set->x = x; set->y = y;
    if (++given == 3) {
        if (!strcmp(fault, "crash")) abort();
        if (!strcmp(fault, "hang")) pause();
        return strcmp(fault, "fail") ? FOREWAVE_BAD_SET : FOREWAVE_FAILED;
    }
    if (given == 4) set->y = NULL;
    return given > 5 ? FOREWAVE_END : FOREWAVE_OK;
}
void forewave_close(void) { if (fault[0] == '/') fclose(fopen(fault, "w")); }
const char *forewave_error(void) { return "Overload."; }
"""


def compiled(source, folder):
    flags = ["-shared", "-fPIC", "-Wall", "-Werror", "-I", resource("acquisition")]
    subprocess.run(["cc", *flags, "-o", folder / "library.so", source, "-lm"], check=True)
    return folder / "library.so"


@pytest.fixture(scope="module")
def faulty(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library")
    (folder / "faulty.c").write_text(FAULTY)
    return compiled(folder / "faulty.c", folder)


def test_the_example(tmp_path):
    library = compiled(resource("acquisition", "example.c"), tmp_path)
    batch = fw.batch(fw.Acquisition(library, "3"), order=2, n=50)
    t = np.arange(512, 562) / 1000
    assert len(batch) == 3
    np.testing.assert_allclose(batch["Shot 3"].predicted_x, t)
    np.testing.assert_allclose(batch["Shot 3"].predicted, np.exp(-2 * t) * np.sin(103 * t), atol=1e-9)
    with pytest.raises(fw.ForewaveError, match="number of sets"):
        fw.batch(fw.Acquisition(library, "many"))


@pytest.mark.parametrize(("fault", "cause"), [("crash", "crashed"), ("hang", "no answer"), ("fail", "Overload")])
def test_a_failure_loses_no_finished_set(faulty, tmp_path, fault, cause):
    batch = fw.batch(fw.Acquisition(faulty, fault, timeout=1), tmp_path / "out.csv", order=2)
    assert [outcome.status for outcome in batch] == ["ok", "ok", "failed"]
    assert cause in batch[2].error
    assert (tmp_path / "out.csv").read_text().startswith("x,Set 1,Set 2\n10,")
    assert not multiprocessing.active_children()


def test_bad_sets_are_passed_and_the_library_is_closed(faulty, tmp_path):
    batch = fw.batch(fw.Acquisition(faulty, str(tmp_path / "closed")), order=2)
    assert [outcome.status for outcome in batch] == ["ok", "ok", "failed", "failed", "ok"]
    assert (tmp_path / "closed").exists()


class Violating:
    """Stands for the library's process on Windows, where an access violation becomes OSError."""

    calls: ClassVar[list[str]] = []
    ended = False

    def call(self, *_):
        pass

    def ask(self, function, *arguments):
        self.asked = partial(function, *arguments)
        self.calls += [] if self.ended else [function.__name__]

    def has_answer(self, _wait):
        return True

    def answer(self):
        return self.asked()

    def end(self):
        self.ended = True


def test_after_an_access_violation_the_library_is_not_closed(faulty, monkeypatch):
    library = Mock(**{"forewave_open.return_value": 0, "forewave_next.side_effect": OSError("access violation")})
    monkeypatch.setattr("ctypes.CDLL", loader := Mock(return_value=library))
    monkeypatch.setattr("forewave.automation.acquisition.Child", Violating)
    with fw.Acquisition(faulty).open(print) as stream, pytest.raises(fw.ForewaveError, match=r"crashed.*violation"):
        next(stream.entries).load()
    assert Violating.calls == ["_open", "_next"]
    assert loader.call_args.kwargs == {"winmode": 8}


def test_a_file_that_is_no_library(tmp_path):
    (tmp_path / "text.so").write_text("text")
    with pytest.raises(fw.ForewaveError, match="no shared library"):
        fw.batch(fw.Acquisition(tmp_path / "text.so"))
