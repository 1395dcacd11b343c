import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics as reference
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.model_selection import GroupShuffleSplit, KFold, LeaveOneGroupOut, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks
from torch import nn

import tonebook
from planted import POINTS, SHAPES, TIME, contours, prepared
from tonebook import ContourNetwork, InputError
from tonebook.classifiers import folds

KINDS = {"SVM": tonebook.TunedSVM(), "network": ContourNetwork(), "ridge": RidgeClassifier(), "Bayes": GaussianNB()}


@parametrize_with_checks([ContourNetwork(epochs=25)])
def test_the_network_is_a_scikit_learn_estimator(estimator, check):
    check(estimator)


def plain_losses(values, classes, epochs):
    """The validation loss of each epoch, from stock modules trained alone."""
    torch.manual_seed(0)
    blocks = [[nn.Conv1d(c, 32, 3, padding=1), nn.ReLU(), nn.MaxPool1d(2, ceil_mode=True)] for c in (1, 32, 32)]
    network = nn.Sequential(*sum(blocks, []), nn.Dropout(0.2), nn.Flatten(), nn.Linear(64, 3))
    values, classes, order = torch.tensor(values).float()[:, None], torch.tensor(classes), torch.randperm(len(values))
    aside, training, optimiser = (
        order[: len(order) // 10],
        order[len(order) // 10 :],
        torch.optim.Adam(network.parameters()),
    )
    for _ in range(epochs):
        for batch in training[torch.randperm(len(training))].split(32):
            optimiser.zero_grad()
            nn.functional.cross_entropy(network.train()(values[batch]), classes[batch]).backward()
            optimiser.step()
        yield nn.functional.cross_entropy(network.eval()(values[aside]), classes[aside]).item()


def test_networks_trained_together_learn_what_stock_modules_learn_alone():
    tokens = prepared(contours(noise=3)).sample(frac=1, random_state=0)
    data = [(tokens[POINTS].to_numpy()[:rows], pd.factorize(tokens["tone"])[0][:rows]) for rows in (50, 144, 100)]
    networks = [ContourNetwork(epochs, patience=9) for epochs in (3, 6, 8)]
    ContourNetwork.fit_together(networks, data)
    for network, own in zip(networks, data, strict=True):
        losses = [epoch["loss"] for epoch in network.history_ if epoch["part"] == "validation"]
        assert losses == pytest.approx(list(plain_losses(*own, network.epochs)), abs=1e-3)


def test_any_estimator_finds_planted_tones_and_shuffled_ones_give_chance():
    table = contours(repeats=4)
    scores = tonebook.classify(prepared(table), classifiers=KINDS)
    assert list(scores) == ["classifier", "macro_f1", "ci_low", "ci_high"] and scores["macro_f1"].min() > 0.9
    table["tone"] = np.random.default_rng(0).permutation(table["tone"])
    assert tonebook.classify(prepared(table), classifiers=KINDS)["macro_f1"].max() < 1 / 3 + 0.08


def test_predictions_and_metrics_equal_scikit_learns():
    tokens = prepared(contours(noise=6).iloc[7:])
    predictions = tonebook.predict_tones(tokens, classifiers={"Bayes": GaussianNB(), "linear": LogisticRegression()})
    pipeline, split = (
        make_pipeline(StandardScaler(), GaussianNB()),
        {"groups": tokens["speaker"], "cv": LeaveOneGroupOut()},
    )
    answers = tokens["tone"], cross_val_predict(pipeline, tokens[POINTS], tokens["tone"], **split)
    assert predictions.query("classifier == 'Bayes'")["predicted"].sort_index().tolist() == answers[1].tolist()
    ours, other = tonebook.score_predictions(predictions).to_dict("records")
    precision, recall, f1, _ = reference.precision_recall_fscore_support(*answers, average="macro")
    assert [ours["macro_precision"], ours["macro_recall"], ours["macro_f1"]] == pytest.approx([precision, recall, f1])
    assert ours["micro_f1"] == pytest.approx(reference.f1_score(*answers, average="micro"))
    assert 0.4 < ours["ci_low"] < f1 < ours["ci_high"] < 1
    lead = tonebook.compare_classifiers(predictions, first="Bayes").iloc[0]
    assert (
        lead["ci_low"] < lead["difference"] == pytest.approx(f1 - other["macro_f1"]) and lead["classifier"] == "linear"
    )
    details = tonebook.score_tones(predictions.query("classifier == 'Bayes'"))
    assert details["tone_metrics"]["f1"].tolist() == pytest.approx(reference.f1_score(*answers, average=None))
    assert details["confusions"]["share"].tolist() == pytest.approx(
        reference.confusion_matrix(*answers, normalize="true").ravel()
    )
    curve = details["roc"].query("tone == 'low'")
    area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
    assert area == pytest.approx(details["tone_metrics"]["auc"][1], abs=0.02)


def test_level_tones_need_height_and_a_readers_own_features_work():
    tokens = prepared(contours({"high": 3 + 0 * TIME, "low": 0 * TIME}, word_effect=0, repeats=4))
    shape, whole = tonebook.classify(tokens, features=["shape", "direction"])["macro_f1"]
    assert shape < 0.65 and whole == 1
    assert tonebook.classify(tokens, features={"middle": lambda rows: rows["f0_5"]})["macro_f1"].item() > 0.95


@given(speakers=st.integers(1, 25), words=st.integers(3, 6), seed=st.integers(0, 99))
def test_folds_test_every_token_once_on_strangers(speakers, words, seed):
    tokens = contours(speakers=speakers, words=words, repeats=1)
    plans = [folds.plan_folds(tokens, hold_out=unit, seed=seed) for unit in ("auto", folds.BOTH)]
    assert plans[0].held_out == ("word" if speakers < 3 else "speaker")
    assert speakers < 3 or len(plans[0].folds) == min(speakers, 20)
    for plan in plans:
        assert sorted(np.concatenate([test for _, test in plan.folds])) == list(range(len(tokens)))
        for train, test in plan.folds:
            assert set(tokens["tone"][train]) == set(SHAPES)
            for column in plan.held_out.split(" and "):
                assert not set(tokens[column][train]) & set(tokens[column][test])


def test_a_splitter_gets_the_speakers_and_one_that_ignores_them_is_not_said_to_hold_them_out():
    tokens, splitter = contours(speakers=7), GroupShuffleSplit(1, test_size=0.3, random_state=0)
    _, expected = next(splitter.split(tokens, groups=tokens["speaker"]))
    assert folds.plan_folds(tokens, cv=splitter).folds[0][1].tolist() == expected.tolist()
    assert folds.plan_folds(tokens, cv=KFold(3)).held_out == "token"


def test_one_tone_split_by_word_is_not_taken_for_two():
    tokens = prepared(contours({"a": 0 * TIME, "b": 0 * TIME}, words=50, word_effect=1))
    speakers, both = (
        tonebook.classify(tokens, classifiers={"KNN": KNeighborsClassifier()}, hold_out=unit)["macro_f1"].item()
        for unit in ("speaker", "speaker and word")
    )
    assert speakers > 0.85 and both < 0.65
    assert tonebook.pair_tests(tokens)["verdict"].item() == "not shown"


def test_new_tokens_get_their_tones_with_calibrated_probabilities():
    tokens = prepared(contours(speakers=12, repeats=8, word_effect=0, noise=7))
    is_new = tokens["speaker"].isin(["s0", "s1", "s2", "s3", "s4"])
    new = tokens[is_new].drop(columns="tone")
    new.loc[new.index[0], POINTS] = np.nan
    labelled = tonebook.label_tokens(tokens[~is_new], new)
    assert labelled[["predicted_tone", "probability"]].iloc[0].isna().all()
    right, probability = (labelled["predicted_tone"] == tokens["tone"][is_new])[1:], labelled["probability"][1:]
    assert 0.5 < right.mean() == pytest.approx(labelled.attrs["expected"]["accuracy"], abs=0.05)
    for half in (probability > probability.median(), probability <= probability.median()):
        assert right[half].mean() == pytest.approx(probability[half].mean(), abs=0.06)


def test_the_mislabelled_token_is_the_suspect():
    table = contours()
    table.loc[5, "tone"] = "low"
    assert tonebook.find_suspects(prepared(table))[["line", "sounds_like"]].to_numpy().tolist() == [[5, "high"]]


def test_tokens_on_another_scale_are_not_labelled():
    with pytest.raises(InputError, match="same scale"):
        tonebook.label_tokens(prepared(contours()), contours())
