import numpy as np
import pandas as pd
import pytest
from scipy.signal import savgol_filter
from sklearn.dummy import DummyRegressor
from sklearn.metrics import adjusted_rand_score
from sklearn.mixture import GaussianMixture

import tonebook
from tonebook import InputError, find_global_classes, find_local_classes, find_phrases, predict_resets
from tonebook.corpus.textgrids import read_textgrid
from tonebook.intonation.melody import Melody, RawTrack, melody_of, smooth
from tonebook.intonation.stylisation import POINTS, contour_of, point_times

SLOPES = np.array([-6.0, -2.0, 3.0])
BUMPS = [np.zeros(20), 1.5 * np.hanning(20), 1.5 * np.r_[np.hanning(10), np.zeros(10)]]


def planted_speech(voices=(("an", 90, 1),), phrases=60, pause=0.3):
    """Phrases of eight 200 ms syllables on planted baselines. A voice is (name, level, range[, phrases])."""
    random, rows, tracks, truth = np.random.default_rng(0), [], [], []
    for speaker, level, scale, *own in voices:
        for phrase in range(*own or [phrases]):
            start, kind = phrase * (1.6 + pause), phrase * 7 % 11 % 3
            semitones = SLOPES[kind] * np.linspace(-0.5, 0.5, 160) + np.concatenate(
                [BUMPS[n] for n in random.integers(3, size=8)]
            )
            f0 = 2 ** ((level + scale * (semitones + random.normal(0, 0.05, 160))) / 12)
            f0[40:44] = np.nan
            tracks.append(RawTrack(len(rows) + np.arange(8), start + 0.005 + np.arange(160) / 100, f0))
            rows += [(speaker, speaker, start + n * 0.2, start + (n + 1) * 0.2, "la") for n in range(8)]
            truth.append(kind)
    syllables = pd.DataFrame(rows, columns=["recording", "speaker", "start", "end", "label"])
    return melody_of(syllables.round(6), tracks, pause=0.12), np.array(truth)


def one_phrase(contours):
    """A melody whose syllables have just these points, over a level baseline."""
    places = np.arange(len(contours))
    frames = pd.DataFrame({"time": (np.arange(contours.size) + 0.5) / POINTS, "pitch": contours.ravel()})
    syllables = pd.DataFrame({"recording": "a", "speaker": "a", "start": places, "end": places + 1})
    melody = Melody(frames, syllables.assign(first=places * POINTS, stop=(places + 1) * POINTS), None, 0)
    return melody, pd.DataFrame([{"first": 0, "stop": contours.size, "syllables": len(places), "level": 0, "slope": 0}])


@pytest.mark.parametrize("estimator", [None, GaussianMixture()])
def test_planted_global_classes_are_recovered_across_speakers(estimator):
    melody, truth = planted_speech([("an", 80, 0.7), ("bo", 95, 1.3)])
    classes = find_global_classes(find_phrases(melody), estimator=estimator)
    assert classes.members["label"].tolist() == [f"g{kind + 1}" for kind in truth]
    assert classes.summary["slope"].tolist() == pytest.approx(SLOPES, abs=0.3)
    assert melody.hertz(melody.frames["pitch"].tail(160))["f0"].median() == pytest.approx(2 ** (95 / 12), rel=0.06)


def test_a_speaker_too_thin_to_normalise_is_listed_and_changes_nothing():
    alone, _ = planted_speech([("an", 80, 1)])
    joined, _ = planted_speech([("an", 80, 1), ("passer-by", 95, 3, 1)])
    assert joined.thin_speakers.to_numpy().tolist() == [["passer-by", 8]] and joined.unvoiced == 0
    assert joined.frames.equals(alone.frames) and joined.syllables.equals(alone.syllables)
    with pytest.raises(InputError, match="30 voiced syllables.*the most is 16"):
        planted_speech(phrases=2)


@pytest.mark.parametrize(("tagged", "source"), [(1, "HanTa"), (79, "the tier")])
def test_one_odd_word_does_not_choose_the_tags_of_the_rest(tagged, source):
    melody, _ = planted_speech(phrases=10)
    melody.syllables["pos"] = pd.Series(["X"] * tagged)
    words = tonebook.tag_words(melody, find_phrases(melody), language="eng")
    assert source in words["source"][0] and words["in_tier"].sum() == tagged
    assert (words["tag"] == "none").sum() == (source == "the tier")


def test_the_classes_rebuild_the_melody_and_open_in_praat(tmp_path):
    melody, _ = planted_speech()
    phrases = find_global_classes(find_phrases(melody)).members
    segments = find_local_classes(melody, phrases, classes=3).members
    curves = tonebook.rebuild_melody(melody, phrases, segments, resets=predict_resets(phrases))
    own, true_starts, predicted, monotone = melody.errors(curves)["rmse"]
    assert own < true_starts < 0.45 and predicted < 0.5 and monotone > 1.2

    corpus = tonebook.Corpus("", None, pd.DataFrame({"duration": {"an": 120.0}}), melody.syllables, pd.DataFrame())
    tonebook.write_tiers({"global": phrases, "local": segments}, corpus, tmp_path)
    slow, quick = read_textgrid(grid := tmp_path / "an.TextGrid")
    assert slow.intervals[0] == (0, 1.6, "g1") and len(quick.intervals) == len(segments)
    grid.write_text(corrected := grid.read_text().replace("g1", "g2"))
    with pytest.raises(InputError, match="changed since"):
        tonebook.write_tiers({"global": phrases}, corpus, tmp_path)
    assert grid.read_text() == corrected


def test_the_spline_never_overshoots_and_the_filter_is_the_papers():
    times = np.arange(60) / 100
    f0 = np.r_[np.geomspace(100, 200, 10), [np.nan] * 40, np.geomspace(200, 100, 10)]
    assert smooth(times, f0, times)[12:48] == pytest.approx(12 * np.log2(200))
    rough = 150 + np.random.default_rng(0).normal(0, 5, 60)
    assert smooth(times, rough, times)[2:-2] == pytest.approx(savgol_filter(12 * np.log2(rough), 5, 3)[2:-2])


@pytest.mark.parametrize(("jump", "lengths"), [(3, [4, 4, 8]), (9, [8, 8])])
def test_pauses_and_steps_between_words_end_phrases(jump, lengths):
    starts = np.r_[0.2 * np.arange(8), 2 + 0.2 * np.arange(8)].round(6)
    syllables = pd.DataFrame({"recording": "a", "speaker": "a", "start": starts, "end": (starts + 0.2).round(6)})
    syllables["word_start"] = np.r_[starts[:8], [2] * 8]
    f0 = np.r_[[100] * 80, [140] * 80, [np.nan] * 40, [100] * 80, [140] * 80]
    melody = melody_of(syllables, [RawTrack(np.arange(16), 0.005 + np.arange(360) / 100, f0)], pause=0.12, fewest=1)
    assert find_phrases(melody, jump=jump)["syllables"].tolist() == lengths and len(melody.frames) == 320


def test_phrases_are_cut_to_a_mean_length_within_their_pauses():
    melody, _ = planted_speech()
    short, whole = find_phrases(melody, words=3.2), find_phrases(melody, jump=99)
    assert short["words"].mean() == pytest.approx(3.2, abs=0.03) and short["syllables"].min() == 2
    assert set(whole["first"]) < set(short["first"]) and find_phrases(melody, words=20).equals(whole)
    with pytest.raises(InputError, match="1 or more"):
        find_phrases(melody, words=0)


def test_time_is_normalised_by_onset_nucleus_and_coda():
    times = point_times(pd.DataFrame({"start": [1.0], "nucleus_start": 1.3, "nucleus_end": 1.34, "end": 1.4}))[0]
    assert np.histogram(times, [1, 1.3, 1.34, 1.4])[0].tolist() == [4, 8, 4]


def test_stylisation_is_a_least_squares_polynomial():
    contours, time = np.random.default_rng(0).normal(size=(3, POINTS)), np.arange(2 * POINTS)
    coefficients = tonebook.stylise(*one_phrase(contours), opening=[0, 1]).filter(regex=r"c\d")
    fitted = contour_of(coefficients.to_numpy()[1], 2)
    assert fitted == pytest.approx(np.polyval(np.polyfit(time, contours[1:].ravel(), 3), time))


@pytest.mark.parametrize("with_pairs", [False, True])
def test_dependent_neighbours_merge_and_independent_ones_do_not(with_pairs):
    random, line = np.random.default_rng(0), np.linspace(-1, 1, POINTS)
    kinds = [[4 * line], [-4 * line], [8 * line**3 - 6 * line], *([[6 * line**2, 12 - 6 * line**2]] * with_pairs)]
    truth = random.integers(len(kinds), size=900)
    contours = np.array([syllable for kind in truth for syllable in kinds[kind]])
    found = find_local_classes(*one_phrase(contours + random.normal(0, 0.3, contours.shape)))
    assert found.members["syllables"].tolist() == [len(kinds[kind]) for kind in truth]
    assert adjusted_rand_score(truth, found.members["label"]) == 1 and len(found.merging) == 1 + with_pairs


def test_planted_reset_coefficients_are_recovered():
    random, weights, rows, end = np.random.default_rng(0), np.array([-0.3, -0.5, 2.0, -0.8]), [(0, 1, 0, -2)], 1
    for _ in range(1500):
        (*_, level, before), slope, pause = rows[-1], random.choice(SLOPES), random.uniform(0, 1)
        reset = 1 + weights @ [before, slope, pause, level + before] + random.normal(0, 0.5)
        rows.append((end + pause, end := end + pause + 1, level + before + reset, slope))
    phrases = pd.DataFrame(rows, columns=["start", "end", "level", "slope"]).assign(recording="a", speaker="a")
    resets = predict_resets(phrases := phrases.assign(class_slope=phrases["slope"]))
    assert resets.coefficients["coefficient"].tolist() == pytest.approx([1, *weights], abs=0.1)
    assert resets.fit["rmse"][0] == pytest.approx(0.5, abs=0.03)
    blind = predict_resets(phrases, estimator=DummyRegressor())
    assert blind.coefficients.empty and blind.fit["rmse"][0] == pytest.approx(blind.fit["rmse"][3], rel=0.01)
    assert resets.fit["ci_low"][0] < resets.fit["rmse"][2] - 0.5 < resets.fit["ci_high"][0]


def test_unrelated_phrases_have_a_high_r_and_no_gain_over_register():
    random, start = np.random.default_rng(0), 2.0 * np.arange(600)
    phrases = pd.DataFrame({"recording": "a", "speaker": "a", "start": start, "end": start + random.uniform(1, 2, 600)})
    slopes = random.choice(SLOPES, 600)
    fit = predict_resets(phrases.assign(level=random.normal(0, 2, 600), slope=slopes, class_slope=slopes)).fit
    assert fit["r"][0] > 0.68 and fit["ci_low"][0] < 0


def test_too_few_phrases_for_a_class_is_explained():
    with pytest.raises(InputError, match="too few phrases for 6 classes: 12 in all.*global_classes"):
        find_global_classes(find_phrases(planted_speech(phrases=12)[0]), classes=6)
