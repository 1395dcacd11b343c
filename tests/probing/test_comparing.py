import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import balanced_accuracy_score

import tonebook
from tonebook.probing import pace
from tonebook.probing.layers import Predictions


def table(speakers, seed=0, rows=1500):
    random = np.random.default_rng(seed)
    sizes = {"speaker": speakers, "segments": 30, "tone": 4}
    return pd.DataFrame({name: random.integers(size, size=rows).astype(str) for name, size in sizes.items()})


@given(st.integers(1, 12), st.integers(0, 5), st.integers(0, 99))
def test_nothing_that_training_hears_is_tested(speakers, turn, seed):
    units = table(speakers, seed)
    reserved = tonebook.reserve(units, turn=turn, seed=seed)
    ((split,),) = reserved.splits().design
    heard, tested = units[reserved.for_fine_tuning], units.iloc[split.test]
    assert not set(heard["segments"]) & set(tested["segments"]) and not reserved.for_pretraining[split.test].any()
    assert bool(set(heard["speaker"]) & set(tested["speaker"])) == (speakers < 6)
    assert not any(set(split.test) & {*fold.train, *fold.test} for fold in split.inner)


def test_a_stray_speaker_does_not_change_what_is_reserved():
    units = table(5)
    with_stray = pd.concat([units, units.head(1).assign(speaker="typo")])
    assert tonebook.reserve(with_stray).speakers is None and tonebook.reserve(table(6)).speakers is not None
    assert np.array_equal(tonebook.reserve(with_stray).for_testing[:-1], tonebook.reserve(units).for_testing)


def test_three_turns_test_three_different_thirds():
    assert (sum(tonebook.reserve(table(2), turn=turn).for_testing.astype(int) for turn in range(3)) == 1).all()


def test_a_planted_gain_is_found_in_its_layer_alone():
    splits = tonebook.group_splits(table(2), repeats=1)
    right = splits.task.classes[splits.tested]
    poor = np.where(np.arange(len(right)) % 2, right, (right + 1) % 4)
    layers = {"parent": [poor, poor], "whole": [poor, right], "top": [right]}
    probes = tonebook.Probes({name: Predictions(np.array(each), None) for name, each in layers.items()}, splits)
    found = tonebook.compare_layers(probes, "parent", "whole")
    assert found["difference"].tolist() == [0, 0.5] and found["ci_high"][0] == 0 and 0.4 < found["ci_low"][1] < 0.5
    assert found.equals(tonebook.compare_layers(probes, "parent", "top", parent="parent"))
    assert tonebook.compare_layers([probes, probes], "parent", "whole")["tested"][0] == 2 * len(right)
    is_poor = np.isin(np.arange(len(right)), splits.tested[::2])
    among = tonebook.compare_layers([probes, probes], "parent", "whole", among=[is_poor, is_poor])
    assert among.iloc[1].tolist() == [1, 0, 1, 1, 1, 1, len(right)]
    with pytest.raises(tonebook.InputError, match="Name their `parent`"):
        tonebook.compare_layers(probes, "parent", "top")


@pytest.mark.parametrize("estimator", [None, LogisticRegression()])
def test_a_task_that_is_planted_earlier_is_learnt_earlier(estimator):
    units = table(3, rows=600)
    tones, speakers = (pd.get_dummies(units[name]).to_numpy() for name in ("tone", "speaker"))
    noise = np.random.default_rng(0).normal(0, 0.05, (len(units), 7))
    known = {"start": (0, 0), "middle": (1, 0), "end": (1, 1)}
    states = {name: noise + np.hstack([a * tones, b * speakers]) for name, (a, b) in known.items()}
    tasks = {name: tonebook.group_splits(units, target=name, repeats=1) for name in ("tone", "speaker")}
    probes = tonebook.probe_tasks(states, tasks, estimator=estimator)
    found = tonebook.learning_pace(probes, {"end": 200, "start": 0, "middle": 100}).set_index("task")
    assert found["step"].to_dict() == pytest.approx({"tone": 90, "speaker": 190, "speaker - tone": 100}, abs=2)
    assert found.loc["speaker - tone", "ci_low"] > 90


def test_the_step_of_nine_tenths_of_the_gain():
    curves = np.array([[0.5, 0.6, 0.7], [0.2, 0.7, 0.7], [0.5, 0.9, 0.4]])
    assert pace.step_reaching(np.array([0, 100, 200]), curves) == pytest.approx([180, 90, np.nan], nan_ok=True)


def test_tasks_that_share_groups_are_resampled_together():
    tasks = [tonebook.group_splits(table(2), repeats=1, seed=seed) for seed in (0, 1)]
    values = [(each.task.codes("segments")[each.tested] % 3 == 0)[None] for each in tasks]
    first, second = pace.joint_means(values, tasks, "segments")
    assert first[0] == values[0].mean() and first.std() > 0.05 and np.allclose(first, second)


def test_balanced_accuracy_is_scikit_learns():
    units = table(2).replace({"tone": {"1": "0"}})
    features = pd.get_dummies(units["tone"]).to_numpy() + np.random.default_rng(0).normal(0, 1, (len(units), 3))
    probes = tonebook.fit_probes({"mine": features}, splits := tonebook.group_splits(units, repeats=1))
    expected = balanced_accuracy_score(splits.task.classes[splits.tested], probes.predictions["mine"].classes[0])
    mine, guess = tonebook.balanced_accuracy(probes).to_dict("records")
    assert mine["accuracy"] == pytest.approx(expected) and mine["ci_low"] < expected < mine["ci_high"]
    assert expected < probes.is_right("mine").mean() - 0.02
    assert [guess[name] for name in ("accuracy", "ci_low", "ci_high")] == pytest.approx([1 / 3] * 3)
