import re
import subprocess
import sys
import tracemalloc
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

from support import files_limited_to
from tonebook import InputError
from tonebook.cache import digest
from tonebook.feature_store import stored


class Job(NamedTuple):
    key: str
    seconds: float
    rows: np.ndarray


def jobs(count=60, size=5):
    rows = np.random.default_rng(0).permutation(count * size).reshape(count, size)
    return [Job(digest(number), 10.0, its_rows) for number, its_rows in enumerate(rows)]


def truth(rows, layers=3, width=4):
    return (rows[:, None, None] * 100 + np.arange(layers)[:, None] * 10 + np.arange(width)).astype(np.float32)


def store(its_jobs, calls, **shape):
    return stored(its_jobs, lambda job: calls.append(job) or truth(job.rows, **shape), recipe="r", origin={"name": "n"})


@pytest.mark.parametrize(
    "index",
    [
        np.s_[:],
        np.s_[7],
        np.s_[:, 1],
        np.s_[:, -1, :],
        np.s_[[9, 2, 9], 2],
        np.s_[5:50:7, 1:, 2],
        np.s_[..., 0],
        np.s_[3, 2, 1],
    ],
)
def test_indexing_is_numpys(index, cache):
    np.testing.assert_array_equal(store(jobs(), [])[index], truth(np.arange(300))[index], strict=True)


def test_a_new_recording_disturbs_only_its_shard(cache):
    store(jobs(), [])
    calls, more = [], jobs()
    more.insert(10, Job(digest("new"), 10.0, np.arange(300, 305)))
    np.testing.assert_array_equal(store(more, calls), truth(np.arange(305)))
    assert 0 < len(calls) < 26


@pytest.mark.parametrize("damage", [lambda whole: whole[:-8], lambda whole: whole[:-24] + bytes(16) + whole[-8:]])
def test_a_shard_that_is_cut_short_or_has_zeros_inside_is_computed_again(damage, cache):
    store(jobs(), [])
    shard, calls = next(cache.rglob("*.npy")), []
    shard.write_bytes(damage(shard.read_bytes()))
    np.testing.assert_array_equal(store(jobs(), calls), truth(np.arange(300)))
    assert 0 < len(calls) < 26


def test_an_unwritable_cache_is_named(cache):
    cache.touch()  # A file in its place stops even root.
    with pytest.raises(InputError, match=f"cache at {re.escape(str(cache))}.*TONEBOOK_CACHE"):
        store(jobs(), [])


def test_a_full_cache_is_named_and_holds_no_scraps(cache):
    with files_limited_to(200), pytest.raises(InputError, match=f"cache at {re.escape(str(cache))}"):
        store(jobs(), [])
    assert not [path for path in cache.rglob("*") if path.is_file()]


def child(ending):
    program = f"""
import os, sys; sys.path.insert(0, {str(Path(__file__).parent)!r})
from test_feature_store import *
class Calls(list):
    def append(self, job):
        super().append(job)
        {ending}
assert np.array_equal(store(jobs(), Calls()), truth(np.arange(300)))"""
    return subprocess.Popen([sys.executable, "-c", program])


def test_a_killed_run_resumes(cache):
    assert child("len(self) == 45 and os._exit(9)").wait() == 9
    calls = []
    np.testing.assert_array_equal(store(jobs(), calls), truth(np.arange(300)))
    assert 15 < len(calls) < 45


def test_two_processes_share_the_cache(cache):
    children = [child("__import__('time').sleep(0.01)") for _ in range(2)]
    assert [each.wait() for each in children] == [0, 0]
    calls = []
    store(jobs(), calls)
    assert not calls and not list(cache.rglob("*.partial"))


def test_memory_holds_a_layer_and_never_the_whole(cache):
    tracemalloc.start()
    features = store(jobs(400, 20), [], layers=13, width=128)
    layer = features[:, 5]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.25 * layer.nbytes * 13
