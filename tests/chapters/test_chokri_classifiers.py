"""The classifiers chapter from end to end, on users' own files."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import tonebook
from planted import POINTS, TIME, contours, prepared
from support import command_line, noise, voice, write_recording
from tonebook.chapters.chokri_classifiers import experiments
from tonebook.chapters.chokri_classifiers.claims import CLAIMS
from tonebook.corpus.textgrids import read_textgrid
from tonebook.project import ROOT

FIVE = {"H": [4, 4], "M": [0, 0], "L": [-4, -4], "R": [-3, 4], "F": [4, -3]}


def run(folder, *words, out="out", **parameters):
    words = [*words, *(word for name, value in parameters.items() for word in ("-p", name, value))]
    finished = command_line("run", "chokri_classifiers", *words, "--out", out, cwd=folder)
    assert finished.returncode == 0, finished.stderr[-3000:]
    page = (folder / out / "chokri_classifiers.html").read_text(encoding="utf-8")
    assert str(folder) not in page and "<audio" not in page
    return page, tonebook.read_results(folder / out / "results/chokri_classifiers").tables


def word_list(path, base, seed, *, with_tones):
    """One syllable in five tones, four times over. Returns the tones in order."""
    random, sounds, syllables = np.random.default_rng(seed), [], []
    tones = random.permutation(list(FIVE) * 4).tolist()
    for number, tone in enumerate(tones):
        sounds += [noise(0.1, seed, 0.001), voice(base * 2 ** (random.normal(FIVE[tone], 0.3) / 12), 0.25)]
        syllables.append((round(0.35 * number + 0.1, 2), round(0.35 * number + 0.35, 2), "ka"))
    tiers = {"silbe": syllables, "tone": [(*span[:2], tone) for span, tone in zip(syllables, tones, strict=True)]}
    write_recording(
        path, tiers if with_tones else {"silbe": syllables}, np.concatenate([*sounds, noise(0.1, seed, 0.001)])
    )
    return tones


def test_the_manuals_walk_through_goes_from_a_folder_to_a_figure_and_labels(tmp_path):
    for seed, base in enumerate([110, 150, 220]):
        word_list(tmp_path / f"recordings/s{seed}/list", base, seed, with_tones=True)
    truth = word_list(tmp_path / "new/s9/list", 180, 9, with_tones=False)
    manual = (ROOT / "docs/field-study.md").read_text(encoding="utf-8").replace("\\\n", "")
    commands = [
        shlex.split(line) for line in re.findall(r"^tonebook run chokri_classifiers (.*)", manual, re.MULTILINE)
    ]
    (_, described), (page, tables) = (run(tmp_path, *words[:-2], out=words[-1]) for words in commands)
    for path in re.findall(r"`((?:shapes|tones)/\S+)`", manual):
        assert (tmp_path / path).exists(), path
    assert (tmp_path / "shapes/figures/chokri_classifiers/contours.pdf").read_bytes().startswith(b"%PDF")
    assert described["scores"].empty and described["pairs"]["verdict"].tolist() == ["distinct"] * 10
    assert described["chao"].set_index("label")["chao"][["H", "M", "L"]].tolist() == ["55", "33", "11"]
    assert tables["labelled"]["predicted_tone"].tolist() == truth and "On a new speaker, expect" in page
    tiers = {
        tier.name: tier
        for tier in read_textgrid(tmp_path / "tones/results/chokri_classifiers/labelled/s9/list.TextGrid")
    }
    assert [interval.label for interval in tiers["tone"].intervals] == truth
    tokens = tables["tokens"]
    assert len(tokens) == 60 and (tokens["predicted"] == tokens["tone"]).all()
    assert tokens.query("speaker == 's0' and tone == 'M'")["hertz_5"].mean() == pytest.approx(110, rel=0.03)
    assert {"file", "start", "end", "duration", "semitones_0", "z_10", "repaired", "clipped", "cluster"} <= set(tokens)


def test_a_table_of_one_speaker_under_the_published_protocol(tmp_path):
    table = contours({"<b>up</b>": 4 * TIME, "down": -4 * TIME}, speakers=1, repeats=4).drop(
        columns=["speaker", "line"]
    )
    table.loc[0, "tone"] = "down"
    table.to_csv(tmp_path / "f0.csv", sep=";", decimal=",", index=False)
    page, tables = run(tmp_path, corpus="f0.csv", protocol="published", resplits=1)
    assert tables["scores"]["macro_f1"].median() > 0.85 and tables["scores"]["classifier"].nunique() == 8
    assert tables["suspects"]["line"].tolist() == [2]
    assert "its words held out instead" in page and "<b>up</b>" not in page


def test_one_tone_a_speaker_offers_no_evidence(tmp_path):
    table = contours({"a": 0 * TIME}, speakers=6, repeats=3)
    table.assign(tone=table["sex"]).drop(columns="line").to_csv(tmp_path / "f0.csv", index=False)
    page, tables = run(tmp_path, corpus="f0.csv")
    assert "no score here is evidence of tone" in page
    assert all(tables[name].empty for name in ("scores", "pairs", "height_gain", "shape_gain", "resplits", "points"))
    assert [claim.rule(tables) for claim in CLAIMS] == [None] * len(CLAIMS)


def test_copies_score_at_chance(tmp_path):
    table = contours({"a": 0 * TIME, "b": 0 * TIME}, word_effect=0, repeats=3).drop(columns=["line", "word"])
    pd.concat([table, table, table.assign(speaker=table["speaker"] + "copy")]).to_csv(tmp_path / "f0.csv", index=False)
    _, tables = run(tmp_path, corpus="f0.csv", classifiers="KNN")
    assert len(tables["tokens"]) == len(table) and tables["skip_counts"]["count"].sum() == 2 * len(table)
    assert tables["scores"]["macro_f1"].max() < 0.68


def test_a_merger_among_the_young_shows_on_the_page(tmp_path):
    old = contours({"a": 3 + 0 * TIME, "b": 0 * TIME, "c": 6 * TIME - 3}).assign(age="old")
    young = contours({"a": 3 + 0 * TIME, "b": 3 + 0 * TIME, "c": 6 * TIME - 3}, seed=1).assign(age="young")
    table = pd.concat([old, young.assign(speaker="y" + young["speaker"])])
    table.drop(columns="line").to_csv(tmp_path / "f0.csv", index=False)
    page, tables = run(tmp_path, corpus="f0.csv", classifiers="[]", compare_by="age", where="{speaker: not s0}")
    assert tables["mergers"][["first", "second", "group"]].to_numpy().tolist() == [["a", "b", "young"]]
    assert "A possible merger: tones a and b" in page and tables["tokens"]["speaker"].nunique() == 7


def test_contours_without_labels_are_clustered(tmp_path):
    table = contours()
    table[["speaker", *POINTS]].to_csv(tmp_path / "f0.csv", index=False)
    _, tables = run(tmp_path, corpus="f0.csv")
    assert tables["cluster_choice"].query("chosen")["clusters"].item() == 3
    agreement = experiments.cluster_agreement(table.assign(cluster=tables["tokens"]["cluster"]))
    assert agreement["adjusted_rand_index"].iloc[0] == 1


def test_the_point_that_matters_is_found_and_the_curve_of_speakers_ends_at_the_full_evaluation():
    tokens = prepared(contours({"a": 0 * TIME, "b": 1.5 * (np.arange(11) == 7)}, speakers=5, word_effect=0, noise=0.6))
    alone = experiments.points_that_matter(tokens, LogisticRegression(), seed=0).query("features == 'this point alone'")
    assert alone.loc[alone["macro_f1"].idxmax(), "position"] == pytest.approx(0.7)
    full = tonebook.predict_tones(tokens, features="height and direction")
    for known in (full, full.head(0)):
        draws = experiments.speakers_needed(tokens, LogisticRegression(), known, seed=0)
        assert draws.groupby("speakers").size().to_dict() == {1: 5, 2: 10, 3: 10, 4: 5}
        accuracy = tonebook.score_predictions(full)["accuracy"].item()
        assert draws.query("speakers == 4")["accuracy"].mean() == pytest.approx(accuracy) and accuracy < 1
