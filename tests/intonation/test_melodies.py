import numpy as np
import pytest

from tonebook import InputError, choose_clip, impose_break, impose_tone, impose_tune, load_recordings, resynthesise
from tonebook.acoustics.pitch import semitones
from tonebook.audio import RATE


@pytest.fixture(scope="module")
def clip():
    return choose_clip(load_recordings("sample-english", pattern="agent-{prompt}"))


def levels(clip):
    return semitones(clip.pitch["f0"].to_numpy())


def test_resynthesis_follows_its_targets(clip):
    seconds = len(clip.samples) / RATE
    sung = resynthesise(clip, [(0, 160), (1, np.nan), (seconds, 280)])
    assert np.median(np.abs(levels(sung) - semitones(160 + 120 * sung.pitch["time"] / seconds))) < 0.1


@pytest.mark.parametrize("tune", ["H* L-L%", "L* H-H%", "L+H* L-H%", "L*+H L-H%", "H* H-L%", "L+H* L-L%"])
def test_a_tune_is_high_and_low_where_its_marks_say(tune, clip):
    sung, middle = impose_tune(clip, tune), np.median(levels(clip))
    at_accent = np.interp(sung.tiers[0].intervals[0].start, sung.pitch["time"], levels(sung))
    assert (at_accent > middle) == ("H*" in tune)
    assert (levels(sung)[-2:].mean() < middle - 3) == tune.endswith("L-L%")


def test_stronger_breaks_take_longer(clip):
    lengths = [(len(impose_break(clip, index).samples) - len(clip.samples)) / RATE for index in (1, 3, 4)]
    assert lengths == pytest.approx([0, 0.08, 0.46], abs=0.02)


def test_the_four_tones_have_their_shapes():
    syllable = choose_clip(load_recordings("sample-mandarin"), label="ma1")
    one, two, three, four = (levels(impose_tone(syllable, chao)) for chao in ("55", "335", "214", "51"))
    assert np.ptp(one[2:-2]) < 1 and two[-3] > two[2] + 3 and four[-3] < four[2] - 6
    assert three.min() < min(three[2], three[-3]) - 1


def test_a_resynthesis_is_the_same_every_time(clip):
    assert np.array_equal(*(impose_tone(clip, "55").samples for _ in range(2)))


@pytest.mark.parametrize(("impose", "wrong"), [(impose_tone, "T1"), (impose_tune, "H*"), (impose_break, 2)])
def test_a_melody_without_a_rule_is_refused(impose, wrong, clip):
    with pytest.raises(InputError, match="Give|Choose"):
        impose(clip, wrong)
