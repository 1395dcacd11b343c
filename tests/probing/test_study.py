import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import RidgeClassifier
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from tonebook import InputError
from tonebook.chapters.tone_encoding import sentences as probe_findings
from tonebook.chapters.tone_encoding.study import study
from tonebook.probing import scores
from tonebook.probing.confounds import confounds
from tonebook.probing.layers import Experiment, Predictions, probe_layers
from tonebook.probing.splits import make_splits
from tonebook.probing.task import make_task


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
    task = make_task(table, **options)
    return Experiment(task, make_splits(task, protocol=protocol, repeats=2), protocol == "published")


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
    [[mean, low, high]] = scores.group_interval((groups % 2)[None], [groups])
    assert mean == 0.5 and high - low == pytest.approx(2 * 1.96 * np.sqrt(0.25 / 100), rel=0.12)


@pytest.mark.parametrize("confound", ["speaker", "recording", "duration", "segments"])
def test_a_confounded_corpus_is_seen_as_one(confound):
    table = units(1500, types=70)
    cause = {"duration": table["end"] > table["end"].median(), "segments": table["onset"]}.get(confound)
    table["tone"] = ((table[confound] if cause is None else cause).astype(int) % 2).astype(str)
    run = experiment(table)
    found = scores.best_layers(confounds(run), run)
    accuracy = found.set_index("features")["accuracy"]
    assert accuracy[confound] > 0.95 and accuracy["majority class"] < 0.65
    assert f"{confound} alone scores" in probe_findings.confounds(found)


def test_a_study_recovers_what_was_planted():
    table = units()
    strengths = {"tonal": [2, 6, 6], "non-tonal": [2, 3, 0], "F0": [1], "MFCC": [0.5]}
    features = {name: planted(table, values, seed) for seed, (name, values) in enumerate(strengths.items())}
    kinds = {"tonal": "tonal", "non-tonal": "non-tonal", "F0": "acoustic", "MFCC": "acoustic"}
    tables = study(features, kinds, make_task(table), repeats=1)
    assert list(tables["accuracy"]) == ["features", "layer", "accuracy", "ci_low", "ci_high"]
    assert tables["best_layers"].set_index("features").loc["non-tonal", "layer"] == 1
    verdicts = probe_findings.claims(tables["comparisons"]).set_index("The paper finds")["Here"]
    assert verdicts["Tonal models drop less"] == "holds" and verdicts["Every layer beats F0"] == "does not hold"
    shuffled = tables["shuffled"].iloc[0]
    assert shuffled["ci_low"] < shuffled["chance"] and shuffled["accuracy"] == pytest.approx(0.25, abs=0.06)
    assert tables["confusions"].groupby(["features", "actual"])["share"].sum().round(6).eq(1).all()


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
