import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from planted_tones import TINY, planted
from sklearn.neighbors import KNeighborsClassifier

import tonebook
from support import voice, write_audio
from tonebook import InputError
from tonebook.ciwgan import agreement, gam
from tonebook.corpus.f0_tracks import contour_values

TIME = np.linspace(0, 1, 50)
SHAPES = np.array([160 + 0 * TIME, 110 + 50 * TIME, 95 + 80 * (TIME - 0.5) ** 2, 190 - 80 * TIME])
CODES = np.tile(np.arange(4), 100)


def contours(seed, shapes=SHAPES):
    random = np.random.default_rng(seed)
    return (
        shapes[CODES]
        + random.normal(0, 6, (400, 1))
        + random.normal(0, 8, (400, 1)) * TIME
        + random.normal(0, 1, (400, 50))
    )


def tokens(values, **columns):
    return pd.DataFrame(values).add_prefix("f0_").assign(model="all", **columns)


@pytest.fixture(scope="module")
def judge():
    return tonebook.ToneJudge(planted(), f0_range=(60, 350))


def scores_of(judge, waveforms, codes):
    outputs = judge.label(tonebook.Waveforms(waveforms, pd.DataFrame({"code": codes}), 1600))
    return tonebook.score_codes(outputs, judge.natural).iloc[0], tonebook.match_codes(outputs, judge.natural)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="needs R with mgcv")
def test_adjusted_r2_is_mgcvs(tmp_path):
    values = contours(0)[:60] + np.random.default_rng(1).normal(0, 40, (60, 1))
    pd.DataFrame({"f0": values.ravel(), "t": np.tile(TIME, 60), "c": np.repeat(CODES[:60], 50)}).to_csv(
        tmp_path / "d.csv"
    )
    program = (
        "library(mgcv); d <- read.csv('d.csv'); d$c <- factor(d$c); cat(summary(bam(f0 ~ c + s(t, by=c), data=d))$r.sq)"
    )
    reference = subprocess.run(["Rscript", "-e", program], cwd=tmp_path, capture_output=True, check=True).stdout
    assert gam.adjusted_r2(values, CODES[:60]) == pytest.approx(float(reference), abs=1e-3)


def test_true_tones_agree_under_any_numbering_and_shuffled_codes_do_not(judge):
    tones = np.tile([2, 0, 3, 1], 12)
    scores, matches = scores_of(judge, planted().waveforms[12 * tones + np.arange(48) // 4], CODES[:48])
    assert scores["tone_agreement"] == 1 and matches["tone"].tolist() == list("2031")
    assert scores["chance"] == pytest.approx(0.25, abs=0.03) and scores["agreement_p"] == 0.005


def test_a_generator_that_says_one_thing_is_at_chance():
    said = tokens(contours(0), code=CODES, tone="3")
    scores = tonebook.score_codes(said, said.assign(tone=(CODES + 1).astype(str)), measures=["chance", "agreement_p"])
    assert scores.to_numpy().tolist() == [["all", 0.25, 1.0]]


def test_four_heights_and_rare_voicing_fool_r2_but_not_agreement(judge):
    heights = np.array([voice(height, 0.64, 1600) for height in (150, 170, 200, 240)])[CODES[:80]]
    rare = planted().waveforms[12 * CODES[:80] + np.arange(80) % 12] * (np.arange(80) // 4 % 10 == 0)[:, None]
    for gamed, most in ((heights, 0.25), (rare, 0.1)):
        scores, _ = scores_of(judge, gamed, CODES[:80])
        assert scores["adjusted_r2"] > 0.8 and scores["tone_agreement"] <= most


def test_the_judge_refuses_the_right_shape_an_octave_up_and_the_right_height_with_no_shape(judge):
    sounds = np.array([voice(f0, 0.5, 3200)[::2] for f0 in ([110, 150], [220, 300], [97, 97])])
    heard = judge.label(tonebook.Waveforms(sounds, pd.DataFrame({"code": range(3)}), 1600))
    assert heard["tone"].fillna("refused").tolist() == ["1", "refused", "refused"]
    assert heard["shape_tone"].tolist() == ["1", "1", "0"] and heard["likeliest_tone"].notna().all()


@pytest.mark.parametrize(("samples", "rate"), [(1024, 1600), (16_384, 16_000)])
def test_on_the_embedded_man_dummies_fail_and_unseen_speech_passes(samples, rate):
    corpus = tonebook.load_corpus("sample-mandarin")
    man = tonebook.cut_waveforms(corpus, voices=["man"], samples=samples, sample_rate=rate)["man"]
    controls = tonebook.ToneJudge(man, f0_range=(70, 280)).controls().set_index("control")
    assert controls["tone_agreement"][["flat", "noise"]].max() <= 0.4 and controls["tone_agreement"]["natural"] >= 0.8
    assert controls["lenient_agreement"]["flat"] > 0.4 and controls["adjusted_r2"]["flat"] > 0.95


def test_faint_tones_show_in_the_means_and_heights_alone_do_not():
    natural, faint = contours(0), 140 + 0.05 * (SHAPES[::-1] - 140)
    heights = np.array([[120], [135], [145], [160]]) + 0 * TIME
    found = [
        agreement.tones_in_means(each[CODES], CODES, natural, CODES) for each in (faint, heights, heights * np.nan)
    ]
    assert found == [4, 2, 0]


def test_any_classifier_can_judge_and_is_scored_on_clips_that_it_has_not_seen():
    clips, nearest = planted(), KNeighborsClassifier(1)
    shuffled = clips._replace(table=clips.table.sample(frac=1, random_state=0))
    assert tonebook.ToneJudge(clips, estimator=nearest).accuracy == 1
    assert tonebook.ToneJudge(shuffled, estimator=nearest).accuracy < 0.5


def test_memorised_clips_have_no_diversity():
    natural = contours(0)
    assert agreement.diversity(natural, contours(1), seed=0) > 0.9
    assert agreement.diversity(natural, natural[CODES], seed=0) < 0.1
    assert agreement.diversity(natural, np.full_like(natural, np.nan), seed=0) == 0


def test_whole_tokens_are_permuted():
    assert gam.permutation_p(contours(0), CODES, seed=0) < 0.001
    assert gam.permutation_p(contours(0, SHAPES[[0] * 4]), CODES, seed=0) > 0.05


def test_the_correlation_is_pearsons_between_the_same_clips():
    first, second = (tokens(contours(seed), code=CODES, vector=np.arange(400) // 4) for seed in (0, 1))
    found = tonebook.correlate_layers(first.assign(layer="Conv1", layer_rate=100), second[::-1]).iloc[0]
    assert found["ci_low"] < found["r"] == pytest.approx(np.corrcoef(contours(0).ravel(), contours(1).ravel())[0, 1])


def test_a_hidden_layer_comes_at_the_outputs_length_with_its_own_rate():
    gan = tonebook.train_ciwgan(planted(), steps=5, **TINY)
    hidden = tonebook.generate(gan, vectors=2, layer="Conv2")
    assert hidden.waveforms.shape == (8, 1024) and set(hidden.table["layer_rate"]) == {400}
    with pytest.raises(InputError, match="no layer 'Conv3'"):
        tonebook.generate(gan, layer="Conv3")


def test_the_gate_and_the_range(judge):
    sounds = np.array([voice([120, 150], 0.64, 1600), 0.05 * voice(120, 0.64, 1600)])
    heard = judge.label(tonebook.Waveforms(sounds, pd.DataFrame({"code": [0, 1]}), 1600))
    loud, faint = contour_values(heard).to_numpy()
    assert loud == pytest.approx(np.linspace(121, 149, 50), abs=2) and np.isnan(faint).all()
    assert heard["tone"].isna().tolist() == [False, True]


def test_clips_of_any_rate_and_length_are_padded_or_cut_and_counted(tmp_path):
    write_audio(tmp_path / "ma1.wav", voice(150, 0.3, 44_100), 44_100)
    write_audio(tmp_path / "ma2.wav", voice(150, 1.0, 8000), 8000)
    corpus = tonebook.load_corpus(tmp_path, language="cmn")
    (clips,) = tonebook.cut_waveforms(corpus, sample_rate=1600).values()
    assert clips.table["cut_short"].tolist() == [False, True] and not clips.waveforms[0, 481:].any()
    assert np.abs(clips.waveforms).max(axis=1).tolist() == [1, 1] and clips.voice == "all"
    assert tonebook.cut_waveforms(corpus)["all"].sample_rate == 1200
    with pytest.raises(InputError, match="no voice 'male'"):
        tonebook.cut_waveforms(corpus, voices=["male"])
