"""The primer from end to end, on a user's own files."""

import re

import numpy as np
import pandas as pd
import pytest

import tonebook
from support import noise, run_chapter, write_audio, write_grid
from tonebook import audio
from tonebook.chapters.speech_primer import report
from tonebook.project import ROOT
from tonebook.runner import page


def test_it_takes_unlabelled_and_silent_files_and_keeps_the_voice_and_its_words_private(tmp_path):
    speech = audio.read(ROOT / "book/sample/english/agent-pass.ogg")  # "Please enter your password followed by..."
    for name, samples in {"an_me": speech, "bo_silence": np.zeros(8000), "bo_hiss": noise(1)}.items():
        write_audio(tmp_path / "mine" / f"{name}.wav", samples)
    tiers = {"words": [(0.1, 0.7, "please"), (0.7, 1.5, "hush")], "notes": [(0.5, "whisper")]}
    write_grid(tmp_path / "mine/an_me.TextGrid", tiers)
    markup, results = run_chapter("speech_primer", tmp_path, corpus=tmp_path / "mine", pattern="{speaker}_*")
    assert pd.read_csv(results / "measures.csv")["speaker"].tolist() == ["an", "bo", "bo"]
    assert "2 of them lack some values" in markup and "Word error rate" in markup
    assert markup.count("<audio") == 2 + 4  # Two synthetic scales, and the embedded syllable's four tones.
    files = [path for path in (tmp_path / "out").rglob("*") if path.suffix in (".html", ".ipynb", ".svg", ".csv")]
    texts = {path.name: re.sub(r"base64,[^\"]*|[\u200b·]", "", path.read_text(encoding="utf-8")) for path in files}
    assert [name for name, text in texts.items() if re.search(r"PASSWORD|PLEASE|\b(please|hush|whisper)\b", text)] == []
    assert not re.search(">[A-Z]</text>", texts["posteriors.svg"]) and ">blank</text>" in texts["posteriors.svg"]


@pytest.mark.parametrize("embed_audio", [False, True])
def test_words_and_letters_are_shown_only_where_sound_is(embed_audio, tmp_path, monkeypatch):
    write_audio(tmp_path / "a.wav")
    write_grid(tmp_path / "a.TextGrid", {"words": [(0.1, 0.7, "hush")]})
    clip, shown = tonebook.choose_clip(tonebook.load_recordings(tmp_path)), []
    monkeypatch.setattr(page, "_show", shown.append)
    monkeypatch.setattr(page, "figure_keepers", [lambda figure, *_: shown.extend(figure.findobj())])
    report.show_clip(clip, embed_audio=embed_audio)
    report.show_recognition(clip, pd.DataFrame(np.eye(2), columns=["Ж", "·"]), "Ж", embed_audio=embed_audio)
    assert [sum(word in str(each) for each in shown) > 1 for word in ("'hush'", "Ж")] == [embed_audio] * 2
