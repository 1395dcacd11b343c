import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tonebook
from tonebook.probing import pace
from tonebook.probing.contrasts import battery
from tonebook.probing.layers import Experiment, Predictions
from tonebook.probing.reserve import reserve, reserved_split
from tonebook.probing.scores import paired_by_layer
from tonebook.probing.splits import make_splits
from tonebook.probing.task import make_task


def table(speakers, seed=0, rows=1500):
    random = np.random.default_rng(seed)
    sizes = {"speaker": speakers, "segments": 30, "tone": 4}
    return pd.DataFrame({name: random.integers(size, size=rows).astype(str) for name, size in sizes.items()})


@given(st.integers(1, 12), st.integers(0, 5), st.integers(0, 99))
def test_nothing_that_training_hears_is_tested(speakers, turn, seed):
    units = table(speakers, seed)
    reserved = reserve(units, turn=turn, seed=seed)
    split = reserved_split(make_task(units), reserved, seed=seed)
    heard, tested = units[reserved.for_fine_tuning], units.iloc[split.test]
    assert not set(heard["segments"]) & set(tested["segments"]) and not reserved.for_pretraining[split.test].any()
    assert bool(set(heard["speaker"]) & set(tested["speaker"])) == (speakers < 6)
    assert not any(set(split.test) & {*fold.train, *fold.test} for fold in split.inner)


def test_three_turns_test_three_different_thirds():
    assert (sum(reserve(table(2), turn=turn).for_testing.astype(int) for turn in range(3)) == 1).all()


def test_the_battery_splits_consonants_by_rime_and_names_what_it_cannot_test():
    units = tonebook.load_corpus("sample-mandarin").syllables
    testable = np.arange(len(units)) % 2 == 0
    experiments, tasks = battery(units, "cmn", testable=testable, protocol="nested", repeats=1, seed=0)
    assert {"tone", "consonant", "T1-T4", "T2-T3", "sh-x"} < set(experiments) and len(tasks) == 11
    assert tasks.set_index("task").loc["s-z-c", "note"].startswith("not tested")
    assert experiments["sh-x"].task.labels == ["sh", "x"] and experiments["T2-T3"].task.labels == ["2", "3"]
    for name, experiment in experiments.items():
        groups = experiment.task.units["segments" if name.lower().startswith("t") else "rime"].to_numpy()
        assert testable[experiment.task.units.index[experiment.tested]].all()
        assert not any(set(groups[split.train]) & set(groups[split.test]) for split in experiment.design[0])


def test_a_planted_gain_is_found_in_its_layer_alone():
    task = make_task(table(2))
    experiment = Experiment(task, make_splits(task, repeats=1))
    right = task.classes[experiment.tested]
    poor = np.where(np.arange(len(right)) % 2, right, (right + 1) % 4)
    found = paired_by_layer(*(Predictions(np.array([poor, top]), None) for top in (poor, right)), experiment)
    assert found["difference"].tolist() == [0, 0.5] and found["ci_high"][0] == 0 and 0.4 < found["ci_low"][1] < 0.5


def test_the_step_of_nine_tenths_of_the_gain():
    curves = np.array([[0.5, 0.6, 0.7], [0.2, 0.7, 0.7], [0.5, 0.9, 0.4]])
    assert pace.step_reaching(np.array([0, 100, 200]), curves) == pytest.approx([180, 90, np.nan], nan_ok=True)


def test_tasks_that_share_groups_are_resampled_together():
    groups = np.arange(400) % 20
    values = (groups % 3 == 0).astype(float)[None]
    first, second = pace.joint_means([values, values[:, ::-1]], [groups, groups[::-1]])
    assert first[0] == values.mean() and first.std() > 0.05 and np.allclose(first, second)
