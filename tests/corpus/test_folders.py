import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support import in_a_row, noise, voice, write_audio, write_grid
from tonebook import InputError, audio, load_corpus
from tonebook.acoustics.pitch import track
from tonebook.pauses import LONGEST, cut


def folder_of(root, *names):
    for number, name in enumerate(names):
        write_audio(root / name, voice(150 + number, 0.3))
    return root


def facts(corpus, *names):
    return sorted(map(tuple, corpus.syllables[list(names)].fillna("").to_numpy()))


@pytest.mark.parametrize(
    ("name", "rate", "channels", "options"),
    [
        ("ma1.wav", 8000, 1, {"subtype": "PCM_U8"}),
        ("ma1.WAV", 96000, 6, {"subtype": "PCM_24"}),
        ("ma1.flac", 44100, 2, {}),
        ("ma1.mp3", 22050, 2, {}),
        ("ma1.ogg", 32000, 1, {}),
        ("ma1.opus", 48000, 1, {"format": "OGG", "subtype": "OPUS"}),
    ],
)
def test_any_audio_format_keeps_its_pitch_and_length(name, rate, channels, options, tmp_path):
    write_audio(tmp_path / "录音 é" / name, np.tile(voice(200, 0.5, rate)[:, None], channels), rate, **options)
    corpus = load_corpus(tmp_path)
    assert facts(corpus, "speaker", "tone") == [("录音 é", "1")]
    assert corpus.syllables["end"][0] == pytest.approx(0.5, abs=0.005)
    assert np.nanmedian(track(audio.read(corpus.recordings["path"].iloc[0]))[1]) == pytest.approx(200, abs=1)


def test_unusable_audio_is_counted_and_explained(tmp_path):
    (folder_of(tmp_path, "ma1.wav") / "ma2.wav").write_bytes(b"not audio")
    write_audio(tmp_path / "ma3.wav", voice(150, 0.01))
    write_audio(tmp_path / "ma4.wav", np.zeros(8000))
    write_audio(tmp_path / "ba1.wav", np.full(8000, np.nan), subtype="FLOAT")
    cut_short = write_audio(tmp_path / "ba2.flac", noise(3))
    cut_short.write_bytes(cut_short.read_bytes()[:20000])
    (tmp_path / "ba3.mov").touch()
    (tmp_path / "ba4.m4a").write_bytes(b"not audio")
    (tmp_path / "._ma1.wav").touch()
    details = dict(load_corpus(tmp_path).skipped[["recording", "detail"]].to_numpy())
    causes = {
        "ma2": "cannot be read",
        "ma3": "too short",
        "ma4": "silence",
        "ba1": "not numbers",
        "ba2": "cannot be read",
        "ba3": "convert",
        "ba4": "cannot be read",
    }
    assert details.keys() == causes.keys() and all(cause in details[name] for name, cause in causes.items())


@pytest.mark.parametrize(
    ("names", "options", "expected"),
    [
        (
            ["lv4_FV1_MP3.mp3", "a1_MV3_MP3.mp3"],
            {"language": "cmn"},
            [("FV1", "female", "lv", "4"), ("MV3", "male", "a", "1")],
        ),
        (
            ["cmn-ma3.wav", "M1_mā_02.wav"],
            {"language": "cmn"},
            [("unknown", "", "ma", "1"), ("unknown", "", "ma", "3")],
        ),
        (["s2-ka55-r1.wav"], {"pattern": "{speaker}-{syllable}{tone}-*"}, [("s2", "", "ka", "55")]),
        (["x/H_ka.wav"], {"pattern": "{tone}_{word}.wav"}, [("x", "", "ka", "H")]),
        (["F7ka3.wav"], {"pattern": r"(?P<speaker>(?P<sex>[FM])\d)(?P<label>.+)"}, [("F7", "female", "ka", "3")]),
        (["wav/an/d1/ma1.wav", "wav/bo/d1/ma2.wav"], {}, [("an", "", "ma", "1"), ("bo", "", "ma", "2")]),
        (["Women/1/ma1.wav", "men/1/ma2.wav"], {}, [("female/1", "female", "ma", "1"), ("male/1", "male", "ma", "2")]),
        (["E/ma1.wav", "F/ma2.wav"], {}, [("E", "", "ma", "1"), ("F", "", "ma", "2")]),
    ],
)
def test_labels_and_speakers_from_names(names, options, expected, tmp_path):
    assert facts(load_corpus(folder_of(tmp_path, *names), **options), "speaker", "sex", "syllable", "tone") == expected


def test_an_ambiguous_name_asks_for_a_pattern(tmp_path):
    with pytest.raises(InputError, match="ka3_rep2.wav.*pattern"):
        load_corpus(folder_of(tmp_path, "ka3_rep2.wav"))


def test_of_two_formats_the_more_faithful_is_read(tmp_path):
    corpus = load_corpus(folder_of(tmp_path, "ma1.wav", "ma1.mp3"))
    assert corpus.recordings["path"].item().endswith(".wav") and "ma1.mp3" in corpus.skipped["detail"].item()


def test_a_speakers_table_adds_columns_and_drops_nobody(tmp_path):
    folder_of(tmp_path, "01/ma1.wav", "bo/ma1.wav", "cy/ma1.wav")
    (tmp_path / "Speakers.csv").write_text("\ufeffOur speakers\n\nSpeaker; Gender ;Age\n1;F;30\n;;\nBO;m;41\n")
    corpus = load_corpus(tmp_path)
    assert facts(corpus, "speaker", "sex", "age") == [("01", "female", "30"), ("bo", "male", "41"), ("cy", "", "")]
    assert "'cy'" in corpus.skipped["detail"].item()


def test_textgrids_may_lie_in_a_parallel_folder(tmp_path):
    for speaker, label in [("an", "ma1"), ("bo", "ma2")]:
        write_audio(tmp_path / "audio" / speaker / "list.wav", voice(100 * int(label[-1]), 2))
        write_grid(tmp_path / "grids" / speaker / "list.textgrid", {"syllables": in_a_row(label)})
    assert facts(load_corpus(tmp_path), "speaker", "tone") == [("an", "1"), ("bo", "2")]


@pytest.mark.parametrize("by_name", [True, False])
def test_a_table_of_intervals(by_name, tmp_path):
    folder_of(tmp_path, "an/a.wav", "b.wav")
    rows = ["File;Start (ms);End (ms);Syllable;Speaker;Focus", "a.wav;0;100,5;ma1;Ann;y", "an\\a;100,5;200;ba2;Ann;n"]
    (tmp_path / "labels.csv").write_text(
        "\n".join([*rows, "B.WAV;50;150;da3;Bo;n", "gone.wav;0;1;ma1;Bo;n", "b;;9;ma1;Bo;n"])
    )
    corpus = load_corpus(tmp_path / "labels.csv" if by_name else tmp_path)
    assert facts(corpus, "speaker", "tone", "end", "focus") == [
        ("Ann", "1", 0.1005, "y"),
        ("Ann", "2", 0.2, "n"),
        ("Bo", "3", 0.15, "n"),
    ]
    assert corpus.skipped["reason"].tolist() == ["no audio file", "no times"]


@pytest.mark.parametrize(
    ("headings", "times"),
    [
        ("Start Time (s),End Time (s)", "0.1,0.25"),
        ("onset,offset", "0.1,0.25"),
        ("syllable_start_ms,syllable_end_ms", "100,250"),
        ("onset,duration", "0.1,0.15"),
        ("offset,duration", "0.1,0.15"),
        ("Begin Time - hh:mm:ss.ms,End Time - hh:mm:ss.ms", "00:00:00.100,00:00:00.250"),
        ("onset,word_start,start,end", "m,0,0.1,0.25"),
    ],
)
def test_times_under_any_usual_heading(headings, times, tmp_path):
    (folder_of(tmp_path, "a.wav") / "t.csv").write_text(f"file,{headings},label\na,{times},ma1\n")
    assert facts(load_corpus(tmp_path), "start", "end") == [(0.1, 0.25)]


@pytest.mark.parametrize(
    "text", ["von,bis,label,file\n0.1,0.2,ma1,a", "x,label,file\n1,ma1,a\n2,ma2,a", "onset,label,file\n0.1,ma1,a"]
)
def test_times_that_are_not_understood_never_span_the_file(text, tmp_path):
    (folder_of(tmp_path, "a.wav") / "t.csv").write_text(text)
    with pytest.raises(InputError, match="`columns`|columns="):
        load_corpus(tmp_path)


def test_a_time_with_its_unit_typed_beside_it_is_named(tmp_path):
    (folder_of(tmp_path, "a.wav") / "t.csv").write_text("file,Start Time,End Time,label\na,0.1 s,0.2 s,ma1")
    with pytest.raises(InputError, match="line 2: '0.. s'"):
        load_corpus(tmp_path)


def test_only_our_own_results_are_passed_over(tmp_path):
    folder_of(tmp_path, "an/ma1.wav", "bo/ma2.wav", "out/ma3.wav")
    (tmp_path / "an/provenance.json").write_text('{"recorded": "May"}')
    (tmp_path / "out/provenance.json").write_text('{"chapter": "ciwgan", "parameters": {}}')
    assert facts(load_corpus(tmp_path), "speaker") == [("an",), ("bo",)]


def test_a_textgrid_of_another_length_is_reported(tmp_path):
    write_grid(folder_of(tmp_path, "a.wav") / "a.TextGrid", {"syllables": in_a_row("ma1")}, seconds=1)
    assert "is for 1.00 s, and the audio lasts 0.30 s" in load_corpus(tmp_path).skipped["detail"].item()


def test_a_table_that_could_mean_two_files_is_refused(tmp_path):
    (folder_of(tmp_path, "an/a.wav", "bo/a.wav") / "t.tsv").write_text("file\ttone\na.wav\t1\n")
    with pytest.raises(InputError, match="line 2.*Give its folder"):
        load_corpus(tmp_path)


def test_wrong_places_are_explained(tmp_path):
    with pytest.raises(InputError, match="Did you mean 'sample-mandarin'"):
        load_corpus("sample-mandrin")
    with pytest.raises(InputError, match="holds no WAV"):
        load_corpus(tmp_path)
    with pytest.raises(InputError, match="Leave `language` out"):
        load_corpus("sample-mandarin", language="vie")


@given(st.lists(st.tuples(st.sampled_from([0, 0, 0, 0.05, 0.4, 45]), st.floats(0.02, 3)), min_size=1, max_size=300))
def test_cuts_keep_every_unit_whole_in_one_short_utterance(steps):
    spans, covered = np.cumsum(steps).reshape(-1, 2), []
    for start, end, units in cut(spans, spans[-1, 1] + 0.3):
        assert end - start <= LONGEST + 1e-9
        assert start <= spans[units].min() + 1e-9 and spans[units].max() <= end + 1e-9
        covered += range(len(spans))[units]
    assert covered == list(range(len(spans)))


def test_an_hour_is_cut_at_its_pauses():
    spans = np.array([(phrase * 5 + n * 0.2, phrase * 5 + (n + 1) * 0.2) for phrase in range(720) for n in range(22)])
    cuts = [units.stop for _, _, units in cut(spans, 3600)]
    assert all(stop % 22 == 0 for stop in cuts) and len(cuts) < 250
