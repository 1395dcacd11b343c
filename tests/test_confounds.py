import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import LeaveOneGroupOut

import tonebook
from tonebook.chapters.confounds import describe
from tonebook.confounds import is_confounded


def checked(tones_of):
    speaker = np.arange(160) // 20
    table = pd.DataFrame({"speaker": speaker, "tone": tones_of(speaker)})
    folds = list(LeaveOneGroupOut().split(table, groups=speaker))
    return tonebook.check_confounds(table, cv=folds, resample=["speaker"])


def test_one_tone_a_speaker_is_caught_though_speakers_are_held_out():
    found = checked(lambda speaker: speaker % 2)
    assert found.iloc[1][["accuracy", "within_speaker", "confound"]].tolist() == [0, 1, "complete"]
    assert is_confounded(found) and "no score here is evidence of tone" in describe(found)


def test_one_odd_token_does_not_hide_it():
    assert is_confounded(checked(lambda speaker: np.r_[1, speaker[1:] % 2]))


def test_speakers_with_half_the_tones_each_are_a_partial_confound():
    found = checked(lambda speaker: 2 * (speaker % 2) + (np.arange(160) % 5 > 0))
    assert found["confound"].tolist() == ["none", "partial"] and not is_confounded(found)


@pytest.mark.parametrize("seed", range(10))
def test_tones_dealt_at_random_are_no_confound(seed):
    found = checked(lambda _: np.random.default_rng(seed).integers(4, size=160))
    assert set(found["confound"]) == {"none"}


def test_the_majority_is_the_largest_class_and_unlabelled_rows_do_not_count():
    found = checked(lambda speaker: np.r_[[np.nan] * 10, speaker[10:] % 2])
    assert found["accuracy"][0] == pytest.approx(80 / 150)
