import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest

import tonebook
from support import voice, write_audio
from tonebook import InputError
from tonebook.acoustics.pitch import PitchRange
from tonebook.ciwgan import agreement, gam, order, outputs, study
from tonebook.ciwgan.evaluation import correlation
from tonebook.ciwgan.tokens import cut_tokens, voice_groups
from tonebook.runner.results import RECORDED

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


@pytest.fixture(scope="module")
def judge():
    return agreement.ToneJudge(contours(0), CODES, seed=0)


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
    heard = judge(contours(1, SHAPES[[2, 0, 3, 1]]))
    found = agreement.agreement(CODES, heard, 4)
    assert found.share > 0.95 and found.tone_of_code.tolist() == [2, 0, 3, 1]
    assert agreement.by_chance(CODES, heard, 4, seed=0).mean() == pytest.approx(0.25, abs=0.02)


def test_four_heights_and_rare_voicing_fool_r2_but_not_agreement(judge):
    heights = contours(1, np.array([150, 170, 200, 240])[:, None] + 0 * TIME)
    rare = np.where((np.arange(400) // 4 % 10 == 0)[:, None], contours(1), np.nan)
    for gamed, most in ((heights, 0.5), (rare, 0.1)):
        assert gam.adjusted_r2(gamed, CODES) > 0.8 and agreement.agreement(CODES, judge(gamed), 4).share <= most


def test_memorised_clips_have_no_diversity():
    natural = contours(0)
    assert agreement.diversity(natural, contours(1), seed=0) > 0.9
    assert agreement.diversity(natural, natural[CODES], seed=0) < 0.1
    assert agreement.diversity(natural, np.full_like(natural, np.nan), seed=0) == 0


def test_whole_tokens_are_permuted():
    assert gam.permutation_p(contours(0), CODES, seed=0) < 0.001
    assert gam.permutation_p(contours(0, SHAPES[[0] * 4]), CODES, seed=0) > 0.05


def test_the_correlation_is_pearsons():
    first, second = contours(0), contours(1)
    found = correlation(first, second)
    assert found["ci_low"] < found["r"] == pytest.approx(np.corrcoef(first.ravel(), second.ravel())[0, 1])


def test_the_gate_and_the_range():
    sounds = np.array([voice([120, 150], 0.64, 1600), 0.05 * voice(120, 0.64, 1600)])
    loud, faint = outputs.contours_of(sounds, 1600, PitchRange(60, 350))
    assert loud == pytest.approx(np.linspace(121, 149, 50), abs=2) and np.isnan(faint).all()


def test_a_tone_appears_when_it_stays():
    shares = {"1": [0.9, 0.9, 0.9], "4": [0.6, 0.9, 0.9], "2": [0.9, 0.1, 0.9], "3": [0.9, 0.9, 0.1]}
    rows = [("m", "r", 0, tone, step, share) for tone in shares for step, share in enumerate(shares[tone])]
    appeared = order.appearances(pd.DataFrame(rows, columns=["model", "recipe", "seed", "tone", "step", "share"]))
    assert appeared["step"].tolist() == [0, 0, 2, np.inf] and order.as_children(appeared).all()


def test_clips_of_any_rate_and_length_are_padded_or_cut_and_counted(tmp_path):
    write_audio(tmp_path / "ma1.wav", voice(150, 0.3, 44_100), 44_100)
    write_audio(tmp_path / "ma2.wav", voice(150, 1.0, 8000), 8000)
    tokens = cut_tokens([tonebook.load_corpus(tmp_path, language="cmn")], rate=1600, samples=1024)
    assert tokens.table["cut_short"].tolist() == [False, True] and not tokens.waveforms[0, 481:].any()
    assert np.abs(tokens.waveforms).max(axis=1).tolist() == [1, 1] and list(voice_groups(tokens, [])) == ["all"]
    with pytest.raises(InputError, match="no voice 'male'"):
        voice_groups(tokens, ["male"])


def test_recorded_weights_serve_only_the_audio_that_they_were_trained_on(speech):
    def obtained(corpus, **settings):
        plans = study.plan_models([corpus], voices=["man"], recipes=["pitch"], seeds=[0], settings=settings)
        return plans[0].identity in study.library.by_identity(RECORDED / "ciwgan" / "generators")

    sample = tonebook.load_corpus("sample-mandarin")
    assert obtained(sample) and not obtained(speech) and not obtained(sample, batch=8)
