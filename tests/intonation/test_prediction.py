import itertools
import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats
from sklearn.datasets import load_breast_cancer, load_iris, load_wine, make_classification
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GroupShuffleSplit, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline

from tonebook import C45, NgramBayes, compare_predictions, predict_classes, relative_entropies
from tonebook.intonation.prediction import networks
from tonebook.intonation.prediction.ngrams import TagSequences, good_turing

WEKA = Path("/usr/share/java/weka.jar")
DATA = {
    "iris": load_iris(return_X_y=True),
    "wine": load_wine(return_X_y=True),
    "cancer": load_breast_cancer(return_X_y=True),
}
DATA |= {
    f"noisy{n}": make_classification(900, 7, n_informative=4, n_classes=6, flip_y=0.3, random_state=n) for n in range(3)
}


@pytest.mark.skipif(not (WEKA.is_file() and shutil.which("java")), reason="needs Debian's weka package")
@pytest.mark.parametrize("name", DATA)
def test_c45_equals_wekas_j48(name, tmp_path):
    X, y = DATA[name][0].round(3), DATA[name][1]
    is_test = np.arange(len(y)) % 4 == 0
    header = "@relation r\n" + "".join(f"@attribute a{n} numeric\n" for n in range(X.shape[1]))
    header += f"@attribute class {{{','.join(map(str, np.unique(y)))}}}\n@data\n"
    for file, rows in {"train.arff": ~is_test, "test.arff": is_test}.items():
        (tmp_path / file).write_text(header + pd.DataFrame(X[rows]).assign(y=y[rows]).to_csv(header=False, index=False))
    command = ["java", "-cp", WEKA, "weka.classifiers.trees.J48", "-t", "train.arff", "-T", "test.arff"]
    summary, answers = (subprocess.check_output(command + more, cwd=tmp_path, text=True) for more in ([], ["-p", "0"]))
    ours = C45().fit(X[~is_test], y[~is_test])
    assert ours.leaves_ == int(re.search(r"Number of Leaves\s*:\s*(\d+)", summary)[1])
    assert ours.predict(X[is_test]).tolist() == list(map(int, re.findall(r"\d+:\d+\s+\d+:(\d+)", answers)))


def test_c45_prunes_noise_and_keeps_a_rule():
    X = np.random.default_rng(0).uniform(size=(400, 3))
    y = (X[:, 1] > 0.6) ^ (np.arange(400) % 25 == 0)
    tree = C45().fit(X, y)
    assert tree.leaves_ == 2 and tree.tree_.feature == 1 and tree.tree_.threshold == pytest.approx(0.6, abs=0.02)


@pytest.mark.parametrize("sizes", [(3, 2), (3, 3, 2)])
def test_the_jacobian_equals_finite_differences(sizes):
    random = np.random.default_rng(0)
    values, shapes = random.normal(size=(20, 3)), [(a + 1, b) for a, b in itertools.pairwise(sizes)]
    flat = random.normal(0.2, 0.4, sum(a * b for a, b in shapes))

    def layers(weights):
        return [
            part.reshape(shape) for part, shape in zip(np.split(weights, [np.prod(shapes[0])]), shapes, strict=False)
        ]

    numeric = optimize.approx_fprime(
        flat, lambda weights: networks.forward(layers(weights), values)[-1].clip(0, 1).ravel()
    )
    np.testing.assert_allclose(networks.jacobian(layers(flat), values), numeric, atol=1e-5)


def test_only_the_hidden_layer_learns_a_band():
    X = np.random.default_rng(0).uniform(-1, 1, (400, 3))
    y = np.abs(X[:, 0] + X[:, 1]) < 0.6
    plain, hidden = (networks.SaturatingNetwork(hidden, epochs=60).fit(X, y) for hidden in (False, True))
    assert plain.score(X, y) < 0.8 and hidden.score(X, y) > 0.95 and (np.diff(hidden.losses_) < 0).all()


def test_good_turing_follows_its_formula_on_a_power_law():
    frequencies = {count: 3600 // count**2 for count in range(1, 7)}
    discounted = good_turing(np.repeat([0, *frequencies], [1, *frequencies.values()]))
    expected = [(count + 1) * frequencies[count + 1] / frequencies[count] for count in range(1, 6)]
    assert np.unique(discounted)[:6] == pytest.approx([0, *expected])


def random_phrases(labels, strength, seed=0):
    random = np.random.default_rng(seed)
    odds = 1 + strength * np.eye(12)[labels]
    return [list(random.choice(list("abcdefghijkl"), random.integers(2, 7), p=row / row.sum())) for row in odds]


@pytest.mark.parametrize("history", [["a", "b"], ["l", "l"]])
def test_the_next_tags_probabilities_sum_to_one(history):
    training = random_phrases(np.zeros(80, int), 5)
    probes = [history, *([*history, tag] for tag in "abcdefghijkl")]
    probabilities = TagSequences(probes + training).probabilities(np.arange(93) >= 13)
    starts = np.cumsum([0, *(len(tags) + 1 for tags in probes[:-1])])
    assert probabilities[starts + 2].sum() == pytest.approx(1) and probabilities.min() > 0


def test_the_second_classifier_never_sees_a_phrases_own_label():
    labels = np.arange(200) % 3
    phrases, changed = pd.DataFrame({"tags": random_phrases(labels, 5)}), np.r_[1, labels[1:]]
    first, second = (NgramBayes().fit_transform(phrases, each) for each in (labels, changed))
    assert first[0].tolist() == second[0].tolist() and (first != second).any()


@pytest.mark.parametrize("shuffled", [False, True])
def test_planted_tags_are_learnt_and_shuffled_classes_are_not(shuffled):
    random = np.random.default_rng(0)
    labels = random.choice(3, 400, p=[0.5, 0.3, 0.2])
    phrases = pd.DataFrame({"tags": random_phrases(labels, 20)})
    labels = random.permutation(labels) if shuffled else labels
    classifiers = {"Bayes": NgramBayes(), "leaked": FrozenEstimator(NgramBayes().fit(phrases, labels))}
    classifiers |= {
        name: make_pipeline(NgramBayes(), each)
        for name, each in [("tree", C45()), ("net", networks.SaturatingNetwork())]
    }
    scores = predict_classes({"POS": phrases}, labels, classifiers, cv=ShuffleSplit(8, test_size=0.2, random_state=0))
    gains = compare_predictions(scores)[1].query("rival == 'majority'").set_index("classifier")["ci_low"]
    assert ((gains[["Bayes", "tree", "net"]] > 0) != shuffled).all() and gains["leaked"] > 0
    bits = relative_entropies(phrases["tags"], labels).query("sequences != model").groupby("estimate")["bits"].mean()
    assert bits["in sample"] > 2 and (bits["held out"] < 0.5) == shuffled


@pytest.mark.parametrize("splitter", [ShuffleSplit, GroupShuffleSplit])
@pytest.mark.filterwarnings("ignore:The groups parameter")
def test_no_constant_answer_beats_the_majority_among_classes_of_like_size(splitter):
    labels = np.random.default_rng(0).permutation(np.repeat(np.arange(6), [27, 97, 99, 95, 59, 22]))
    constant = {f"always {label}": DummyClassifier(strategy="constant", constant=label) for label in (1, 2, 3)}
    classifiers, cv = constant | {"largest in training": DummyClassifier()}, splitter(30, test_size=0.2, random_state=0)
    scores = predict_classes({"nothing": np.zeros((399, 1))}, labels, classifiers, cv=cv, groups=np.arange(399) // 3)
    accuracy = scores.groupby("classifier")["accuracy"].mean()
    assert accuracy["majority"] == accuracy[list(constant)].max() == pytest.approx(99 / 399, abs=0.01)
    assert accuracy["largest in training"] < 0.225


def test_any_classifier_scores_as_in_scikit_learn():
    (X, y), model = DATA["noisy0"], LogisticRegression()
    scores = predict_classes({"all": X}, y, {"mine": model}, cv=4).query("classifier == 'mine'")
    assert scores["accuracy"].tolist() == cross_val_score(model, X, y, cv=4).tolist()
    assert scores["test_share"].unique().tolist() == [0.25]


def test_the_papers_test_is_scipys_and_the_corrected_one_is_stricter():
    first, second = np.random.default_rng(0).normal([[0.52], [0.5]], 0.03, (2, 30))
    rows = [
        (split, name, "", value)
        for name, values in {"a": first, "b": second}.items()
        for split, value in enumerate(values)
    ]
    scores = pd.DataFrame(rows, columns=["split", "classifier", "feature_pool", "accuracy"]).assign(test_share=0.2)
    test = compare_predictions(scores)[1].iloc[0]
    expected = stats.ttest_rel(first, second, alternative="greater")
    assert test["p"] == pytest.approx(expected.pvalue)
    assert test["p_corrected"] == pytest.approx(stats.t.sf(expected.statistic / np.sqrt(1 + 30 / 4), 29))
    usual = stats.ttest_rel(first, second).confidence_interval()
    assert test["ci_high"] - test["ci_low"] == pytest.approx((usual.high - usual.low) * np.sqrt(1 + 30 / 4))
