"""Probes that are refitted, transferred or trained on less, against planted truth."""

from itertools import chain

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

import tonebook
from tonebook.probing.transfer import trained_on

RANDOM = np.random.default_rng(0)
TABLE = pd.DataFrame({"segments": RANDOM.integers(60, size=900), "tone": RANDOM.integers(5, size=900)})
SPLITS = tonebook.group_splits(TABLE, exclude=["4"], repeats=1)
HIGH, ODD = (TABLE[["tone"]].to_numpy() >> bit & 1 for bit in (1, 0))


def noisy(signal, width=1):
    return np.hstack([8.0 * signal, np.zeros((len(signal), width - 1))]) + np.random.default_rng(width).normal(
        size=(len(signal), width)
    )


def test_a_layer_adds_only_what_the_baseline_lacks():
    features = {"the same": noisy(HIGH, 2), "noise": noisy(0 * HIGH, 300), "the rest": noisy(ODD, 3)}
    probes = tonebook.fit_probes(features, SPLITS)
    added = tonebook.refit_probes(probes, features, estimator=LogisticRegression(), beside=noisy(HIGH))
    assert added.best_layers()["accuracy"].tolist() == pytest.approx([0.5, 0.5, 1], abs=0.06)


def test_a_refit_reads_the_chosen_layer():
    folded = noisy(ODD ^ (signs := np.random.default_rng(1).integers(2, size=(900, 1))))
    features = {"model": np.stack([noisy(0 * HIGH, 3), np.hstack([noisy(HIGH), folded, 8 * signs])], axis=1)}
    probes = tonebook.fit_probes(features, SPLITS)
    assert probes.is_right("model").mean() < 0.75
    assert tonebook.refit_probes(probes, features, estimator=KNeighborsClassifier()).is_right("model").mean() > 0.95


def test_a_transferred_probe_learns_from_one_version_and_answers_for_the_other():
    heard = {"model": np.hstack([noisy(HIGH), noisy(ODD, 2)])}
    same, plain = tonebook.transfer_probes(heard, heard, SPLITS), tonebook.fit_probes(heard, SPLITS)
    assert np.array_equal(same.predictions["model"].classes, plain.predictions["model"].classes)
    turned = tonebook.transfer_probes(heard, {"model": np.hstack([noisy(HIGH), noisy(1 - ODD, 2)])}, SPLITS)
    assert (turned.predictions["model"].classes[0] == SPLITS.task.classes[SPLITS.tested] ^ 1).mean() > 0.99
    with pytest.raises(tonebook.InputError, match="shape"):
        tonebook.transfer_probes(heard, {"model": HIGH}, SPLITS)


def test_rows_kept_from_training_choose_nothing_and_are_still_tested():
    fewer = trained_on(SPLITS, is_kept := SPLITS.task.classes != 3)
    assert np.array_equal(fewer.tested, SPLITS.tested)
    for split in chain(*fewer.design):
        assert is_kept[np.concatenate([split.train, *chain(*(fold[:2] for fold in split.inner))])].all()
    with pytest.raises(tonebook.InputError, match="too few"):
        trained_on(SPLITS, np.arange(len(is_kept)) < 1)


def test_the_first_repeat_is_what_one_repeat_would_give():
    features = {"model": np.stack([noisy(HIGH, 3), noisy(ODD, 3)], axis=1)}
    once = tonebook.fit_probes(features, tonebook.group_splits(TABLE, exclude=["4"], repeats=2)).first_repeat()
    pd.testing.assert_frame_equal(once.best_layers(), tonebook.fit_probes(features, SPLITS).best_layers())
