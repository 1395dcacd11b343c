import numpy as np
import pytest

from tonebook import load_corpus
from tonebook.acoustics.pitch import semitones
from tonebook.acoustics.voice import measure_files
from tonebook.corpus.recordings import load_recordings
from tonebook.intonation import melodies
from tonebook.intonation.clip import choose_clip, syllable_clip
from tonebook.intonation.resynthesis import with_pitch


@pytest.fixture(scope="module")
def clip():
    recordings = load_recordings("sample-english")
    return choose_clip(recordings, measure_files(recordings.sources[:8])[0])


def level(clip, part):
    return np.median(semitones(clip.voiced[1][part]))


def test_resynthesis_follows_its_targets(clip):
    sung = type(clip)(
        "", with_pitch(clip.samples, [(0, 160), (clip.seconds, 280)], clip.pitch_range), [], clip.pitch_range
    )
    times, f0 = sung.voiced
    assert np.median(np.abs(semitones(f0) - semitones(160 + 120 * times / clip.seconds))) < 0.1


def test_a_question_ends_high_and_begins_as_before(clip):
    question = melodies.as_question(clip)
    assert level(question, np.s_[-5:]) > level(clip, np.s_[-5:]) + 6
    assert level(question, np.s_[:30]) == pytest.approx(level(clip, np.s_[:30]), abs=0.5)


@pytest.mark.parametrize("tune", melodies.TUNES)
def test_a_tune_is_high_and_low_where_its_marks_say(tune, clip):
    sung, middle = melodies.with_tune(clip, tune), level(clip, np.s_[:])
    at_accent = semitones(np.interp(sung.tiers[0].intervals[0].start, *sung.voiced))
    assert (at_accent > middle) == ("H*" in tune)
    assert (level(sung, np.s_[-2:]) < middle - 3) == tune.endswith("L-L%")


def test_stronger_breaks_take_longer(clip):
    lengths = [melodies.with_break(clip, index).seconds - clip.seconds for index in (1, 3, 4)]
    assert lengths == pytest.approx([0, 0.08, 0.46], abs=0.02)


def test_the_four_tones_have_their_shapes():
    syllable = syllable_clip(load_corpus("sample-mandarin"), "ma1")
    one, two, three, four = (semitones(melodies.with_tone(syllable, tone).voiced[1]) for tone in "1234")
    assert np.ptp(one[2:-2]) < 1 and two[-3] > two[2] + 3 and four[-3] < four[2] - 6
    assert three.min() < min(three[2], three[-3]) - 1


def test_a_resynthesis_is_the_same_every_time(clip):
    assert np.array_equal(*(melodies.with_tone(clip, "1").samples for _ in range(2)))
