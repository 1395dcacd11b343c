import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonebook.chapters.tasks import battery
from tonebook.probing.cells import Partition, Plan
from tonebook.probing.layers import Experiment, probe_each, probe_layers


@given(st.integers(0, 999), st.integers(1, 900), st.integers(1, 40))
def test_every_training_set_gets_the_sum_of_its_own_rows(seed, rows, groups):
    random = np.random.default_rng(seed)
    group, values = random.integers(groups, size=rows), random.integers(1000, size=(rows, 2))
    designs = [[np.flatnonzero((random.random(groups) < 0.7)[group]) for _ in range(3)] for _ in range(3)]
    designs[0].append(random.integers(rows, size=5))
    partitions = [Partition(sets, rows) for sets in designs]
    sums = Plan(partitions).sums(lambda some: values[some].sum(0))
    for number, (partition, sets) in enumerate(zip(partitions, designs, strict=True)):
        for uses, wanted in zip(partition.uses, sets, strict=True):
            total = sum(count * sums[number, cell] for cell, count in enumerate(uses) if count)
            assert (total == values[wanted].sum(0)).all()


@pytest.mark.parametrize("protocol", ["nested", "published"])
@pytest.mark.parametrize("cell_bytes", [1e9, 12 * 8 * 6**2])
def test_tasks_probed_together_give_what_each_gives_alone(protocol, cell_bytes, monkeypatch):
    monkeypatch.setattr("tonebook.probing.moments._MOST_CELL_BYTES", cell_bytes)
    random = np.random.default_rng(0)
    onset, rime, tone = (random.integers(count, size=6000) for count in (3, 7, 4))
    table = pd.DataFrame({"onset": np.array(["s", "z", "c"])[onset], "rime": rime, "tone": tone + 1}).astype(str)
    features = random.standard_normal((6000, 2, 6)) + (np.eye(6)[tone] + np.eye(6)[onset + 3])[:, None]
    table["segments"] = table["onset"] + table["rime"]
    experiments = battery(table, "cmn", protocol=protocol, repeats=2, seed=0).experiments
    experiments["shuffled"] = Experiment(experiments["tone"].task.shuffled(0), experiments["tone"].design)
    together = probe_each(features, experiments)
    assert len(together) == 10
    for name, experiment in experiments.items():
        for shared, alone in zip(together[name], probe_layers(features, experiment), strict=True):
            np.testing.assert_array_equal(shared, alone)
