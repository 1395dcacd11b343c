import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import tonebook
from tonebook import InputError
from tonebook.chapters.confounds import describe
from tonebook.probing import scores
from tonebook.probing.baselines import segment_guesses
from tonebook.probing.layers import Predictions, probe_layers
from tonebook.probing.splits import make_splits
from tonebook.probing.task import make_task
from tonebook.resampling import group_interval


def units(rows=600, types=40, speakers=6, seed=0):
    random = np.random.default_rng(seed)
    segments, speaker = random.integers(types, size=rows), random.integers(speakers, size=rows)
    table = {"segments": segments, "onset": segments % 7, "rime": segments // 7, "speaker": speaker}
    table |= {"recording": speaker * 10 + random.integers(4, size=rows), "sentence": random.integers(20, size=rows)}
    table["tone"] = random.integers(1, 5, size=rows)
    return pd.DataFrame(table).astype(str).assign(start=0.0, end=random.uniform(0.1, 0.3, rows))


def planted(table, strengths, seed=0):
    """[unit, layer, 8]: noise, plus the tone at each layer's strength."""
    signal = np.eye(8)[table["tone"].astype(int)]
    return np.random.default_rng(seed).normal(size=(len(table), len(strengths), 8)) + np.multiply.outer(
        strengths, signal
    ).swapaxes(0, 1)


def experiment(table, protocol="nested", **options):
    return tonebook.group_splits(table, protocol=protocol, repeats=2, **options)


@given(
    seed=st.integers(0, 999),
    types=st.integers(8, 60),
    speakers=st.integers(2, 9),
    hold_out=st.sets(st.sampled_from(["speaker", "recording", "sentence"]), max_size=2),
)
def test_nothing_held_out_is_on_both_sides(seed, types, speakers, hold_out):
    table = units(1500, types, speakers, seed)
    for repeat in make_splits(make_task(table, hold_out=sorted(hold_out)), repeats=2, seed=seed):
        tested = np.concatenate([split.test for split in repeat])
        assert len(set(tested)) == len(tested) and (hold_out or len(tested) == len(table))
        for split in repeat:
            for column in ("segments", *hold_out):
                assert not set(table[column][split.train]) & set(table[column][split.test])
            for fold in split.inner:
                assert {*fold.train, *fold.test} <= set(split.train)
                assert not set(table["segments"][fold.train]) & set(table["segments"][fold.test])


def test_splits_follow_the_seed_and_repeats_differ():
    task = make_task(units())
    first, again, other = ([r[0].test.tolist() for r in make_splits(task, seed=seed)] for seed in (0, 0, 1))
    assert first == again != other and first[0] != first[1]


def test_the_published_split_lets_types_cross_only_its_inner_folds():
    table = units()
    [[split]] = make_splits(make_task(table), protocol="published")
    assert table["segments"][split.test].nunique() == 8
    assert not set(table["segments"][split.train]) & set(table["segments"][split.test])
    assert set(table["segments"][split.inner[0].train]) & set(table["segments"][split.inner[0].test])


@pytest.mark.parametrize("protocol", ["nested", "published"])
def test_predictions_equal_a_scikit_learn_pipeline(protocol):
    table, alphas = units(300), [0.1, 100, 1e4]
    features = planted(table, [0.8]) * np.logspace(-3, 3, 8)
    features[:, :, 7] = 3.3
    run, expected = experiment(table, protocol, exclude=["4"]), []
    X, y = features[run.task.units.index, 0], run.task.classes
    for split in (split for repeat in run.design for split in repeat):
        folds = [tuple(np.searchsorted(split.train, rows) for rows in fold[:2]) for fold in split.inner]
        search = GridSearchCV(
            make_pipeline(StandardScaler(), RidgeClassifier()), {"ridgeclassifier__alpha": alphas}, cv=folds
        )
        expected += list(search.fit(X[split.train], y[split.train]).predict(X[split.test]))
    assert probe_layers(features, run, alphas=alphas).classes[0].tolist() == expected


def test_knowing_the_syllable_does_not_pass_for_knowing_the_tone():
    table = units(2000, types=100)
    table["tone"] = (table["segments"].astype(int) % 4).astype(str)
    identity, run = np.eye(100)[table["segments"].astype(int)][:, None], experiment(table)
    assert scores.best_layers({"identity": probe_layers(identity, run)}, run)["accuracy"][0] < 0.3


def test_the_best_layer_is_chosen_without_the_test_data():
    run = experiment(units())
    actual = run.task.classes[run.tested]
    predictions = Predictions(np.array([actual, (actual + 1) % 4]), np.array([[0.4] * 10, [0.5] * 10]))
    assert scores.best_layers({"m": predictions}, run).loc[0, ["layer", "accuracy"]].tolist() == [1, 0]
    peeking = run._replace(selects_on_test=True)
    assert scores.best_layers({"m": predictions}, peeking).loc[0, ["layer", "accuracy"]].tolist() == [0, 1]


def test_intervals_count_groups_and_not_tokens():
    groups = np.arange(100).repeat(50)
    [[mean, low, high]] = group_interval((groups % 2)[None], [groups])
    assert mean == 0.5 and high - low == pytest.approx(2 * 1.96 * np.sqrt(0.25 / 100), rel=0.12)


@pytest.mark.parametrize("confound", ["speaker", "recording", "duration", "segments"])
def test_a_confounded_corpus_is_seen_as_one(confound):
    table = units(1500, types=70)
    cause = {"duration": table["end"] > table["end"].median(), "segments": table["onset"]}.get(confound)
    table["tone"] = ((table[confound] if cause is None else cause).astype(int) % 2).astype(str)
    run = experiment(table)
    found = tonebook.check_confounds(table, cv=run, resample=["segments"], guesses=segment_guesses(run))
    accuracy = found.set_index("features")["accuracy"]
    assert accuracy[confound] > 0.95 and accuracy["majority class"] < 0.65
    assert f"{confound} alone scores" in describe(found)


def test_any_estimator_scores_as_it_does_in_scikit_learn():
    table, estimator = units(), KNeighborsClassifier()
    features, splits = planted(table, [1, 2]), tonebook.group_splits(table, repeats=1)
    answers = [cross_val_predict(estimator, features[:, layer], table["tone"], cv=splits) for layer in (0, 1)]
    expected = [(each == table["tone"]).mean() for each in answers]
    found = tonebook.probe(features, table, estimator=estimator, repeats=1)
    assert list(found) == ["layer", "accuracy", "ci_low", "ci_high"] and found["accuracy"].tolist() == expected
    flat = tonebook.probe(pd.DataFrame(features[:, 1]), table, estimator=estimator, repeats=1)
    assert flat[["layer", "accuracy"]].to_numpy().tolist() == [[0, expected[1]]]
    probes = tonebook.fit_probes({"m": features}, splits, estimator=estimator)
    assert probes.best_layers()["layer"][0] == 1
    assert probes.differences([("m", ("m", 0))])["difference"][0] == pytest.approx(expected[1] - expected[0])


def test_features_of_another_table_are_refused():
    with pytest.raises(InputError, match="a row for each of the table's 600"):
        tonebook.probe(np.zeros((601, 3)), units())


def test_the_majority_class_scores_the_share_of_the_largest_class():
    """With one tone a syllable type, each training set's largest class is the one that its test set lacks."""
    table = units()
    table["tone"] = table["segments"].astype(int) % 4
    found = tonebook.probe({"noise": planted(table, [0])}, table).set_index("features")
    assert found.loc["majority class", "accuracy"] == pytest.approx(table["tone"].value_counts(normalize=True).max())


def test_a_second_voice_in_one_recording_does_not_change_the_splits_of_the_rest():
    table, options = units(1500), {"group_by": "recording", "hold_out": ["speaker"], "repeats": 1}
    table.loc[0, "speaker"] = str((int(table["speaker"][0]) + 1) % 6)
    splits = tonebook.group_splits(table, **options)
    assert len(splits.tested) == len(table)
    for train, test in splits.split():
        assert not any(set(table[column][train]) & set(table[column][test]) for column in ("speaker", "recording"))


def test_a_third_speaker_with_one_token_does_not_decide_the_inner_folds():
    table = units(speakers=2)
    table.loc[0, "speaker"] = "odd"
    (repeat,) = tonebook.group_splits(table, hold_out=["speaker"], repeats=1).design
    assert min(len(fold.train) for split in repeat for fold in split.inner) > 100


def test_one_missing_number_does_not_rename_the_labels():
    table = units().astype({"tone": float})
    table.loc[0, "tone"] = np.nan
    assert make_task(table, exclude=["4"]).labels == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Too small to split: tone '9'.*exclude"),
        ({"target": "tones"}, "Did you mean 'tone'"),
        ({"hold_out": ["tone"]}, "both predicted and held out"),
        ({"exclude": list("12349")}, "No unit is left"),
    ],
)
def test_an_impossible_task_is_explained(options, message):
    table = units()
    table.loc[0, "tone"] = "9"
    with pytest.raises(InputError, match=message):
        make_task(table, **options)


def test_rows_left_out_are_counted():
    table = units()
    table.loc[:4, "tone"] = None
    counts = dict(make_task(table, exclude=["4"]).left_out.to_numpy())
    assert counts == {"no tone": 5, "tone 4 excluded": (table["tone"] == "4").sum()}
