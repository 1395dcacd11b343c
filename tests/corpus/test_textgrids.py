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


def words_and_phones(*entries, start=0.1):
    """Each entry is a word, then its phones."""
    words, phones = [], []
    for word, *its_phones in map(str.split, entries):
        phones += in_a_row(its_phones, start=phones[-1][1] if phones else start)
        words.append((phones[-len(its_phones)][0], phones[-1][1], word))
    return {"words": words, "phones": phones}


def test_tone_letters_overrule_the_reading_and_the_disagreement_is_shown(load):
    tiers = words_and_phones("很 x ə˨˩˦ n", "长 ʈʂ a˨˩˦ ŋ", "地 t ə", "东西 tʷ u˥ ŋ ɕ i˥˥")
    corpus = load(tiers, language="cmn")
    assert (
        corpus.syllables["syllable"].str.cat(corpus.syllables["tone"]).tolist() == "hen3 zhang3 de5 dong1 xi1".split()
    )
    assert overview.disagreements(corpus.syllables)["spelt_tone"].tolist() == ["2", "5"]
    assert column(load(tiers, language="cmn", unit="word"), "tone") == ["3", "3", "5", "1-1"]


def test_glottalised_tone_letters_are_whole_tones(load):
    tiers = words_and_phones("nạ n aː˨˩ˀ", "lễ l eː˨ˀ˥", "mát m aː˦˥ t̚")
    assert column(load(tiers), "syllable", "tone") == [("naː", "˨˩ˀ"), ("leː", "˨ˀ˥"), ("maːt̚", "˦˥")]
    assert column(load(tiers, language="vie"), "tone") == ["6", "4", "7"]


def test_accents_on_a_word_go_to_its_syllables_and_an_unmarked_tone_can_be_named(load):
    corpus = load(words_and_phones("ìlú i l u", "omi o m i"), tone_map={"none": "M", "acute": "H"})
    assert column(corpus, "syllable", "tone") == [("i", "grave"), ("lu", "H"), ("o", "M"), ("mi", "M")]


def test_the_phones_say_whether_er_is_a_syllable(load):
    tiers = words_and_phones("花儿 xʷ a˥ ɻ", "花儿 xʷ a˥ ʔ o˧˥ ɻ", "婴儿 i˥ ŋ ʔ o˧˥ ɻ")
    assert column(load(tiers, language="cmn"), "syllable", "tone", "hanzi") == [
        ("huar", "1", "花儿"),
        ("hua", "1", "花"),
        ("er", "2", "儿"),
        ("ying", "1", "婴"),
        ("er", "2", "儿"),
    ]
    assert column(load({"hanzi": in_a_row("在 哪 儿")}, language="cmn"), "syllable", "end") == [
        ("zai", 0.2),
        ("nar", 0.4),
    ]


def test_citation_and_spoken_tones_stand_side_by_side(load):
    tiers = {"syllables": in_a_row("bu2 shi4 ni2 hao3 ma3"), "words": [(0.1, 0.3, "不是"), (0.3, 0.6, "你好马")]}
    units = load(tiers, language="cmn").syllables
    assert [units[name].str.cat() for name in ("tone", "citation_tone", "spoken_tone")] == ["24233", "44333", "24223"]


@pytest.mark.parametrize("language", ["deu", None])
@pytest.mark.parametrize(
    "entries", [("Tür t yː ɐ", "Feuer f ɔʏ ɐ", "Lehrer l eː ʁ ɐ"), ("Tür t y: 6", "Feuer f OY 6", "Lehrer l e: r 6")]
)
def test_vocalised_r_after_a_monophthong_is_a_coda(entries, language, load):
    units = load(words_and_phones(*entries), language=language).syllables
    assert units["word"].tolist() == ["Tür", "Feuer", "Feuer", "Lehrer", "Lehrer"] and units["tone"].isna().all()
    assert units["nucleus_end"][0] == 0.3 and units["syllable"][1] in ("fɔʏ", "fOY")


def test_without_an_r_the_same_vowel_is_a_syllable(load):
    assert column(load(words_and_phones("lua l u ɐ")), "syllable") == ["lu", "ɐ"]


def test_spn_is_no_syllable(load):
    corpus = load(words_and_phones("blorp spn", "cat K AE1 T"), language="eng")
    assert column(corpus, "syllable") == ["kæt"] and "'blorp' has the phone spn" in corpus.skipped["detail"].item()


@pytest.mark.parametrize("tier", [None, "words", ["Li - words", "Wu - words"]])
def test_every_speaker_in_a_file_is_read(tier, load):
    spoken = {"Li": words_and_phones("你 ɲ i˨˩˦", "好 x aw˨˩˦"), "Wu": words_and_phones("马 m a˨˩˦", start=0.25)}
    tiers = {f"{speaker} - {name}": own for speaker, each in spoken.items() for name, own in each.items()}
    corpus = load(tiers | {"Li - gloss": [(0.1, 0.5, "hello")], "notes": [(0, 1, "noisy")]}, language="cmn", tier=tier)
    assert column(corpus, "speaker", "word", "spoken_tone") == [("Li", "你", "2"), ("Wu", "马", "3"), ("Li", "好", "3")]
    assert corpus.syllables["gloss"].notna().tolist() == [True, False, True]
    assert corpus.read_from["syllables: tier 'words'; phones: tier 'phones'"] == 3


def test_named_tiers_that_take_turns_are_speakers_and_others_are_alternatives(load):
    tiers = {"Mary": in_a_row("ma1"), "John": in_a_row("ba2", start=1), "checked": in_a_row("ma4")}
    assert column(load(tiers, tier=["Mary", "John"]), "speaker", "tone") == [("Mary", "1"), ("John", "2")]
    assert column(load(tiers, tier=["checked", "Mary"]), "tone") == ["4"]
