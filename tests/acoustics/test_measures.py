import librosa
import numpy as np
import pandas as pd
import parselmouth
import pytest
from parselmouth.praat import call

from support import RATE, noise, voice, write_recording
from tonebook import InputError, load_corpus, mean_contours, normalise
from tonebook.acoustics import cepstra, contours, windows
from tonebook.acoustics.octaves import repair
from tonebook.corpus.f0_tracks import contour_values
from tonebook.corpus.utterances import utterances


def test_windows_are_centred_by_time(tmp_path):
    samples = voice([100, 300], 2)
    corpus = load_corpus(write_recording(tmp_path / "a", {"syllables": [(0, 0.05, "a1"), (0.9, 1.1, "a2")]}, samples))
    f0, mfcc = windows.f0_windows(corpus)[:, 0], windows.mfcc_windows(corpus)[:, 0]
    np.testing.assert_allclose(f0[1], np.linspace(190, 210, 21), atol=0.7)
    assert f0[0].min() > 99
    expected = librosa.feature.mfcc(y=samples, sr=RATE, n_mfcc=40, n_mels=40, n_fft=400, hop_length=160, dct_type=3)
    np.testing.assert_allclose(mfcc[1], expected[:, 90:111].T.ravel(), atol=1e-3)


@pytest.mark.parametrize("level", [1, 1e-4, 0])
@pytest.mark.parametrize("length", [960, 16_000, 16_161])
def test_mfccs_of_real_speech_are_librosas(level, length):
    samples = level * utterances(load_corpus("sample-english"))[0].samples()[:length]
    expected = librosa.feature.mfcc(y=samples, sr=RATE, n_mfcc=40, n_mels=40, n_fft=400, hop_length=160, dct_type=3)
    np.testing.assert_allclose(cepstra.mfcc(samples), expected.T, atol=2e-3)


def test_normalised_contours_match_across_voices_and_silence_is_counted(tmp_path):
    tiers = {"syllables": [(0.1, 0.5, "a2"), (0.6, 1.0, "a4"), (1.15, 1.5, "s1")]}
    for speaker, base in [("low", 90), ("high", 330)]:
        gap = np.zeros(1600, np.float32)
        parts = [gap, voice([base, base * 1.3], 0.4), gap, voice([base * 1.3, base], 0.4), gap, noise(0.5)]
        write_recording(tmp_path / speaker / "list", tiers, np.concatenate(parts))
    measured = contours.measure_contours(load_corpus(tmp_path))
    np.testing.assert_allclose(contour_values(measured).iloc[0], np.linspace(330, 429, 11), rtol=0.02)
    level = call(parselmouth.Sound(voice([330, 429], 0.4).astype(float), RATE), "Get intensity (dB)")
    assert measured["intensity"][0] == pytest.approx(level, abs=1)
    normalised = normalise(measured)
    np.testing.assert_allclose(contour_values(normalised)[:2], contour_values(normalised)[3:5], atol=0.15)
    assert contours.contour_features(normalised)[:, 0, -1].tolist() == [0, 0, 1] * 2
    assert mean_contours(normalised).groupby("label")["voiceless"].first().to_dict() == {"1": 2, "2": 0, "4": 0}


def test_octave_errors_are_undone_and_stray_values_dropped():
    times, true = np.arange(30) / 100, np.linspace(220, 120, 30)
    assert repair(times, true)[1] is False
    tracked = true * np.r_[[1.5] * 2, [1] * 16, [0.5] * 4, [1] * 5, [2] * 3]
    repaired, changed = repair(times, tracked)
    assert changed and np.isnan(repaired[:2]).all()
    np.testing.assert_allclose(repaired[2:], true[2:])


def test_stray_frames_beyond_a_gap_are_dropped_and_a_rise_after_creak_is_kept():
    fall, gap = np.linspace(220, 144, 20), [np.nan] * 8
    for track in (np.r_[fall, gap, 230, 233, 233], np.r_[fall, gap, 230, np.nan, 233], np.r_[330, 335, gap, fall]):
        repaired, changed = repair(np.arange(len(track)) / 100, track)
        assert changed and repaired[repaired > 0].tolist() == fall.tolist()
    for track in (np.r_[fall, gap, np.linspace(200, 240, 8)], np.r_[fall, gap, 135, 130]):
        assert repair(np.arange(len(track)) / 100, track)[1] is False


def test_the_embedded_tones_have_their_shapes():
    means = mean_contours(normalise(contours.measure_contours(load_corpus("sample-mandarin"))))
    level, rising, low, falling = means.pivot(index="label", columns="position", values="mean").to_numpy()
    assert np.ptp(level) < 0.5 and rising[-1] > rising[3] + 0.4 and falling[-1] < falling[0] - 1
    assert low.mean() < min(level.mean(), rising.mean(), falling.mean()) - 0.5


def two_voices():
    hertz = np.outer([100] * 6 + [300] * 6 + [200], [1, 1.2]) * np.r_[np.tile(np.geomspace(1, 2, 6), 2), 1][:, None]
    return pd.DataFrame(hertz, columns=["f0_0", "f0_1"]).assign(speaker=[*"aaaaaabbbbbb", "once"], tone="1")


@pytest.mark.parametrize("scale", ["z", "semitones", "chao"])
def test_each_scale_matches_its_definition_and_leaves_out_a_speaker_of_one_token(scale):
    normalised = normalise(two_voices(), scale=scale)
    values, own = contour_values(normalised).to_numpy(), 12 * np.log2(contour_values(two_voices()).to_numpy()[:6])
    bottom, top = np.percentile(own, [5, 95])
    expected = {"z": (own - own.mean()) / own.std(), "semitones": own - own.mean()}
    np.testing.assert_allclose(values[:6], expected.get(scale, 1 + 4 * (own - bottom) / (top - bottom)), atol=1e-9)
    np.testing.assert_allclose(values[:6], values[6:12], atol=1e-9)
    assert np.isnan(values[12]).all() and normalised.attrs["thin_speakers"] == ["once"]


def test_z_scores_cannot_become_semitones():
    with pytest.raises(InputError, match="cannot become semitones"):
        normalise(normalise(two_voices()), scale="semitones")


def test_the_band_counts_speakers_and_not_their_repetitions():
    random = np.random.default_rng(0)
    voices = random.normal(0, 1, 30)
    tokens = pd.DataFrame({"speaker": np.arange(30).repeat(40), "tone": "1", "f0_0": voices.repeat(40)})
    band = mean_contours(tokens).iloc[0]
    assert band["ci_high"] - band["ci_low"] == pytest.approx(2 * 1.96 * voices.std() / 30**0.5, rel=0.1)
