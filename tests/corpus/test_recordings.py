import numpy as np
import pytest

from support import voice, write_audio, write_grid
from tonebook import InputError, choose_clip, load_recordings, measure_voices


def test_the_pattern_and_the_speaker_table_describe_each_recording(tmp_path):
    for name in ("an_calm", "bo_angry", "stray"):
        write_audio(tmp_path / f"{name}.wav")
    (tmp_path / "people.csv").write_text("speaker,sex,age\nan,F,30\nbo,M,70\n")
    recordings = load_recordings(tmp_path, pattern="{speaker}_{mood}", speakers=tmp_path / "people.csv")
    facts = recordings.facts[["speaker", "mood", "sex", "age"]].to_numpy().tolist()
    assert facts == [["an", "calm", "female", "30"], ["bo", "angry", "male", "70"]]
    assert [skip.recording for skip in recordings.skipped] == ["stray"]


def test_a_table_with_its_own_headings_gives_speakers_and_words_but_no_column_of_transcripts(tmp_path):
    write_audio(tmp_path / "a.wav")
    (tmp_path / "list.csv").write_text("Datei,Wer,Satz\na.wav,an,four words said here\n")
    columns = {"recording": "Datei", "speaker": "Wer", "text": "Satz"}
    measures = measure_voices(load_recordings(tmp_path, columns=columns))
    assert measures[["speaker", "words_per_second"]].to_numpy().tolist() == [["an", 2]]
    assert "said" not in measures.to_csv()


def test_tier_picks_what_is_drawn_and_a_recording_that_has_it(tmp_path):
    for name, tiers in {"a": ["words"], "b": ["words", "Gloss"]}.items():
        write_audio(tmp_path / f"{name}.wav")
        write_grid(tmp_path / f"{name}.TextGrid", {tier: [(0.1, 1, "x")] for tier in tiers})
    clip = choose_clip(load_recordings(tmp_path, tier="gloss"))
    assert (clip.name, [tier.name for tier in clip.tiers]) == ("b", ["Gloss"])
    with pytest.raises(InputError, match="no tier called 'glos'.*'Gloss'"):
        load_recordings(tmp_path, tier="glos")


@pytest.mark.parametrize(("channel", "f0"), [(1, 120), (2, 210)])
def test_a_channel_is_measured_and_drawn_alone(channel, f0, tmp_path):
    write_audio(tmp_path / "a.wav", np.column_stack([voice(each, 1, 22050) for each in (120, 210)]), 22050)
    recordings = load_recordings(tmp_path, channel=channel)
    measured = [measure_voices(recordings)["pitch_mean_hz"].item(), choose_clip(recordings).pitch["f0"].median()]
    assert measured == pytest.approx([f0, f0], abs=1)
