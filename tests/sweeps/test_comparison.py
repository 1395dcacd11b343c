import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score

from tonebook import read_results
from tonebook.runner.results import Results, write_results
from tonebook.sweeps.comparison import write_comparison
from tonebook.sweeps.plan import Planned


def test_runs_are_named_by_their_parameters_and_paired_where_their_tokens_are_the_same(tmp_path):
    random, runs, scores = np.random.default_rng(0), [], []
    tokens = pd.DataFrame(
        {"speaker": list("abcdef") * 40, "token": range(240), "tone": random.choice(list("HML"), 240)}
    )
    for points, errors, kept in ((11, 0.1, 240), (3, 0.6, 240), (5, 0.1, 200)):
        runs.append(Planned("chokri_classifiers", {"points": points, "seed": 0}))
        answers = tokens["tone"].mask(random.random(240) < errors, "H")
        scores.append(f1_score(tokens["tone"], answers, average="macro"))
        headline = {"group": "all", "feature_set": "height and direction", "classifier": "<i>", "macro_f1": scores[-1]}
        tables = {"tokens": tokens.assign(**{"predicted: <i>": answers})[:kept].sample(frac=1, random_state=points)}
        folder = tmp_path / "runs" / runs[-1].name / "results/chokri_classifiers"
        write_results(folder, Results(tables | {"scores": pd.DataFrame([headline])}, {}))
    write_comparison(runs, {}, tmp_path)
    (paired,) = read_results(tmp_path / "results/chokri_classifiers").tables["paired_differences"].itertuples()
    assert (paired.run, paired.compared_with) == (runs[1].name, runs[0].name)
    assert paired.difference == pytest.approx(scores[1] - scores[0], abs=1e-5)
    assert paired.ci_low < paired.difference < paired.ci_high < 0
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "<td>points = 3</td>" in page and "run 1" not in page and "<i>" not in page
