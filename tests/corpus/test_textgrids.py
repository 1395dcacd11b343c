import pytest
from hypothesis import given
from hypothesis import strategies as st
from parselmouth import read
from parselmouth.praat import call

from support import in_a_row, write_audio, write_grid, write_recording
from tonebook import InputError, load_corpus
from tonebook.annotations import Interval, Tier
from tonebook.corpus import overview
from tonebook.corpus.textgrids import read_textgrid, write_textgrid

FORMS = ["Save as text file", "Save as short text file", "Save as binary file", "Save as chronological text file"]
MFA_ENGLISH = {"words": [(0.1, 0.7, "banana")], "phones": in_a_row("B AH0 N AE1 N AH0 sp")}


@pytest.fixture
def load(tmp_path):
    return lambda tiers, **options: load_corpus(write_recording(tmp_path / "take", tiers), **options)


def column(corpus, *names):
    return [tuple(row) if len(row) > 1 else row[0] for row in corpus.syllables[list(names)].to_numpy()]


@pytest.mark.parametrize("form", FORMS)
def test_every_form_that_praat_writes(form, tmp_path):
    labels = ["mǎ", 'say "ah"\nagain', "你好", "?", "1\t2"]
    tiers = read_textgrid(
        write_grid(tmp_path / "a.TextGrid", {"A b": in_a_row(labels), "P": [(0.5, "H*")]}, command=form)
    )
    assert tiers == [Tier("A b", [Interval(*each) for each in in_a_row(labels)]), Tier("P", [(0.5, 0.5, "H*")], True)]


@given(st.lists(st.text('aé声"!\\<> =1\n', min_size=1).filter(lambda text: text == text.strip()), max_size=8))
def test_what_we_write_praat_reads(tmp_path, labels):
    tiers = [Tier("words", [Interval(*each) for each in in_a_row(labels)])]
    write_textgrid(tmp_path / "a.TextGrid", tiers, 2.0)
    assert read_textgrid(tmp_path / "a.TextGrid") == tiers
    assert call(read(str(tmp_path / "a.TextGrid")), "Get total duration") == 2


def test_other_tiers_become_columns(load):
    tiers = {"Syllables": in_a_row("ma1 sil ba2"), "phrase": [(0.1, 0.4, "p1")], "accent": [(0.35, "H*")]}
    corpus = load(tiers | {"start": [(0.1, 0.2, "x")], "speaker": [(0.1, 0.4, "Bo")]})
    assert column(corpus, "syllable", "tone", "phrase", "speaker", "start") == [
        ("ma", "1", "p1", "Bo", 0.1),
        ("ba", "2", "p1", "Bo", 0.3),
    ]
    assert corpus.syllables["accent"].fillna("").tolist() == ["", "H*"]


def test_a_tone_tier_wins_and_disagreement_is_shown(load):
    corpus = load({"syllable": in_a_row("ma1 ba2 da3"), "tone": [(0.15, "1"), (0.25, "4")]}, language="cmn")
    assert column(corpus, "tone") == ["1", "4", "3"]
    assert overview.disagreements(corpus.syllables)[["label", "spelt_tone"]].to_numpy().tolist() == [["ba2", "2"]]


def test_an_undocumented_language_with_a_tone_tier_and_a_map(load):
    corpus = load({"items": in_a_row("kʰɔ pə ŋa"), "Tone": in_a_row("H EH L")}, tone_map={"EH": "H"})
    assert column(corpus, "syllable", "onset", "tone") == [("kʰɔ", "kʰ", "H"), ("pə", "p", "H"), ("ŋa", "ŋ", "L")]


@pytest.mark.parametrize("language", ["eng", None])
def test_mfa_words_and_phones_give_stressed_syllables(language, load):
    found = column(load(MFA_ENGLISH, language=language), "syllable", "stress", "start", "word")
    assert found == [("bə", "0", 0.1, "banana"), ("næ", "1", 0.3, "banana"), ("nə", "0", 0.5, "banana")]


def test_the_unit_can_be_the_word_or_the_phone(load):
    assert column(load(MFA_ENGLISH, language="eng", unit="word"), "label", "end") == [("banana", 0.7)]
    phones = load(MFA_ENGLISH, language="eng", unit="phone")
    assert column(phones, "phone", "stress")[1:4] == [("AH0", "0"), ("N", "1"), ("AE1", "1")]


def test_maus_tiers(load):
    tiers = {"ORT-MAU": [(0.1, 0.6, "Hase")], "KAN-MAU": [(0.1, 0.6, "ha:z@")], "MAU": in_a_row("<p:> h a: z @")}
    assert column(load(tiers, language="deu"), "syllable") == ["ha:", "z@"]


def test_mfa_mandarin_words_divide_as_they_are_spelt(load):
    tiers = {"words": [(0.1, 0.7, "天安")], "phones": in_a_row("tʰ j e˥ n a˥ n")}
    assert column(load(tiers, language="cmn"), "syllable", "hanzi", "start") == [("tian", "天", 0.1), ("an", "安", 0.5)]


def test_charsiu_characters_are_read_in_context_and_rejoined(load):
    words = [(0.1, 0.2, "银"), (0.2, 0.4, "行"), (0.4, 0.5, "大"), (0.5, 0.6, "[SIL]"), (0.6, 0.7, "大")]
    words += [(0.7, 0.9, "大"), (0.9, 1.0, "[SIL]"), (1.0, 1.2, "大")]
    corpus = load({"phones": in_a_row("in2 h ang2 d [SIL] a4 d a4 [SIL] d a4"), "words": words}, language="cmn")
    assert column(corpus, "syllable", "tone", "end") == [
        ("yin", "2", 0.2),
        ("hang", "2", 0.4),
        *(("da", "4", end) for end in (0.7, 0.9, 1.2)),
    ]


def test_a_word_without_phones_is_never_divided_by_guess(load):
    corpus = load({"words": in_a_row("ni3hao3 ma5 <unk>")}, language="cmn")
    assert column(corpus, "syllable") == ["ma"]
    assert "holds 2 syllables" in corpus.skipped["detail"][0] and "<unk>" in corpus.skipped["detail"][1]


def test_sandhi_stops_at_a_pause_and_tones_can_be_six(load):
    tiers = {"syllables": [*in_a_row("ni3 hao3"), (1, 1.2, "ma3")]}
    assert column(load(tiers, language="cmn"), "tone") == ["3", "3", "3"]
    assert column(load(tiers, language="cmn", sandhi=True), "tone") == ["2", "3", "3"]
    assert column(load({"words": in_a_row("mát mạt mà")}, language="vie", vietnamese_tones=6), "tone") == [
        "5",
        "6",
        "2",
    ]


def test_an_ambiguous_choice_lists_the_tiers(load, tmp_path):
    with pytest.raises(InputError, match="take.TextGrid.*'Mary', 'John'.*`tier`"):
        load({"Mary": in_a_row("ma1"), "John": in_a_row("ba2")})
    write_recording(tmp_path / "other", {"Pat": in_a_row("da3")})
    assert column(load_corpus(tmp_path, tier=["john", "Pat"]), "syllable") == ["da", "ba"]
    with pytest.raises(InputError, match="other.TextGrid has no interval tier called 'John'"):
        load_corpus(tmp_path, tier="John")


def test_faults_are_skipped_with_their_place(load, tmp_path):
    write_grid(write_audio(tmp_path / "short.wav").with_suffix(".TextGrid"), {"syllables": [(1.9, 2.5, "ma4")]}, 3)
    write_audio(tmp_path / "garbled.wav").with_suffix(".TextGrid").write_text("nonsense")
    write_grid(tmp_path / "orphan.TextGrid", {"syllables": in_a_row("ma1")})
    write_audio(tmp_path / "take12.wav")
    corpus = load({"syllables": in_a_row("ma1 xyz3")}, language="cmn")
    assert column(corpus, "label") == ["ma1"]
    assert dict(corpus.skipped[["recording", "reason"]].to_numpy()) == {
        "short": "outside its audio",
        "garbled": "unusable TextGrid",
        "orphan": "no audio file",
        "take12": "no labels",
        "take": "label cannot be read",
    }
    assert all(row.recording in row.detail for row in corpus.skipped.itertuples())


def test_a_lone_tier_of_arpabet_phones_has_stress_and_no_tone(tmp_path):
    corpus = load_corpus(write_recording(tmp_path / "声 é" / "录音", {"phones": in_a_row("B AA1 B IY0")}), unit="phone")
    assert corpus.syllables["stress"].dropna().tolist() == ["1", "0"] and corpus.syllables["tone"].isna().all()
