"""Altered corpora and the phonetician's cues, on planted signals and on the embedded voices."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import tonebook
from support import noise, write_audio, write_grid
from tonebook import InputError, audio
from tonebook.acoustics.phonation import frame_measures
from tonebook.acoustics.pitch import PitchRange
from tonebook.acoustics.scales import levels
from tonebook.cli.cache_parts import clear_part
from tonebook.corpus.utterances import utterances


def semitones_of(corpus):
    return levels(tonebook.measure_contours(corpus))


def harmonics(amplitudes, f0=150, seconds=0.3):
    times = np.arange(round(seconds * audio.RATE)) / audio.RATE
    return sum(each * np.sin(2 * np.pi * f0 * number * times) for number, each in enumerate(amplitudes, 1))


def test_voice_quality_recovers_what_was_planted():
    clear, limits = harmonics([0.2, 0.1, *[0.01] * 30]), PitchRange(80, 300)
    found, noisy = (frame_measures(each, limits).median() for each in (clear, clear / 10 + noise(0.3, level=0.004)))
    assert found["h1_h2"] == pytest.approx(20 * np.log10(2), abs=0.5)  # The bins miss each peak a little.
    assert found["tilt"] == pytest.approx(10 * np.log10(0.0504 / 0.0026), abs=0.3)
    assert found["intensity"] - noisy["intensity"] == pytest.approx(20, abs=0.5) and found["cpp"] > noisy["cpp"] + 2


def test_cues_look_to_the_neighbours_within_a_recording_and_to_no_label(speech):
    cues, units = tonebook.phonetic_cues(speech), speech.syllables
    is_last = units["recording"] != units["recording"].shift(-1)
    assert np.isfinite(cues.to_numpy()).all() and (cues.loc[is_last, "next_has_contour"] == 0).all()
    assert cues["next_f0_4"][~is_last].equals(cues["f0_4"].shift(-1)[~is_last])
    gaps = (units["start"].shift(-1) - units["end"]).clip(upper=0.5).mask(is_last, 0.5)
    assert cues["next_pause"].to_numpy() == pytest.approx(gaps)
    pd.testing.assert_frame_equal(cues, tonebook.phonetic_cues(replace(speech, syllables=units.assign(tone="1"))))


def test_flattening_removes_the_pitch_that_its_control_keeps(speech):
    own, kept, flat = map(semitones_of, (speech, *(tonebook.flatten_pitch(speech, amount=each) for each in (0, 1))))
    assert np.nanmedian(np.abs(kept - own)) < 0.2
    for rows in speech.syllables.groupby("speaker").indices.values():
        middle = np.nanmedian(np.nanmedian(own[rows][np.isfinite(own[rows, 0])], axis=1))
        assert np.nanmedian(np.abs(flat[rows] - middle)) < 0.2 < 1 < np.nanmedian(np.abs(own[rows] - middle))


def test_a_swapped_token_takes_the_shape_of_its_partners_tone(speech):
    swapped = tonebook.swap_contours(speech, exclude=["3"])
    units, contours = swapped.syllables, semitones_of(swapped)
    paired = units.dropna(subset="pitch_from")
    counts = pd.crosstab(paired["tone"], paired["pitch_from"])
    assert list(counts) == list("124") and np.array_equal(counts, counts.T) and not np.diag(counts).any()
    fall = pd.Series(contours[:, 2] - contours[:, 9]).groupby([units["tone"], units["pitch_from"]]).median()
    assert fall["1", "4"] > 3 and abs(fall["4", "1"]) < 1 and fall["4", "2"] < 0.5
    with pytest.raises(InputError, match="no contours can be swapped"):
        tonebook.swap_contours(speech, by="speaker")


def test_a_long_recording_keeps_its_rows_and_their_sounds(tmp_path, cache):
    heights, spans = [120, 150, 180] * 6, [(2 * at + 0.5, 2 * at + 0.8, f"ma{1 + at % 3}") for at in range(18)]
    samples = np.concatenate([np.pad(harmonics([0.2, 0.1, 0.1], f0), (8000, 19200)) for f0 in heights])
    write_grid(write_audio(tmp_path / "in/a.wav", samples).with_suffix(".TextGrid"), {"syllables": spans}, 36)
    corpus = tonebook.load_corpus(tmp_path / "in", language="cmn")
    for altered in (tonebook.flatten_pitch(corpus, amount=0), alone := tonebook.isolate_units(corpus)):
        assert len(altered.recordings) > 1 and altered.syllables["tone"].equals(corpus.syllables["tone"])
        assert tonebook.measure_contours(altered)["f0_5"].to_numpy() == pytest.approx(heights, abs=1)
    piece = utterances(alone)[7]
    assert piece.seconds == pytest.approx(0.36)
    assert audio.excerpt(piece.samples(), piece.spans[0])[80:-80] == pytest.approx(samples[232080:236720], abs=1e-4)
    piece.path.write_bytes(b"damaged")
    assert tonebook.isolate_units(corpus).digest == alone.digest
    assert clear_part("altered") and not (cache / "altered").exists()


def test_moved_boundaries_stay_shared_and_in_order(speech):
    units = speech.syllables.head(6).assign(start=[0, 0.2, 0.4, 0.43, 0.7, 1], end=[0.2, 0.4, 0.43, 0.7, 1, 1.3])
    for seed in range(5):
        moved = tonebook.move_boundaries(replace(speech, syllables=units), seconds=0.04, seed=seed).syllables
        assert moved["start"].tolist()[1:] == moved["end"].tolist()[:-1] and moved["start"].min() >= 0
        assert (moved["end"] > moved["start"]).all()
        assert (moved["end"] - units["end"]).abs().tolist()[3:] == pytest.approx([0.04] * 3)
