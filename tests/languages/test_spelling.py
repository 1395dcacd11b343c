import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypinyin.contrib.tone_convert import to_tone

from tonebook import InputError, languages
from tonebook.languages import mandarin
from tonebook.languages.dictionary import parse_dictionary
from tonebook.languages.phones import syllabify


def syllables(text, language):
    return [syllable for word in languages.read(text, language) for syllable in word.syllables]


def spelt(text, language):
    return " ".join(f"{each.syllable}{each.tone or ''}" for each in syllables(text, language))


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize(
    ("language", "text", "expected"),
    [
        ("cmn", "ni3 HAO3 ma0 ma5 ma", "ni3 hao3 ma5 ma5 ma5"),
        ("cmn", "Nǐhǎo, Xī'ān xiān māma", "ni3 hao3 xi1 an1 xian1 ma1 ma5"),
        ("cmn", "lǜ lü4 lu:4 lv4 nüè jv3 zhong1guo2", "lv4 lv4 lv4 lv4 nve4 ju3 zhong1 guo2"),
        ("cmn", "银行，行走。我的", "yin2 hang2 xing2 zou3 wo3 de5"),
        ("cmn", "一个不是 語言", "yi1 ge4 bu4 shi4 yu3 yan2"),
        ("cmn", "zher4 nǎr wanr2 yìdiǎnr na3 r5 er2 huārén", "zher4 nar3 wanr2 yi4 dianr3 nar3 er2 hua1 ren2"),
        ("cmn", "这儿，玩兒，儿子，女儿", "zher4 wanr2 er2 zi5 nv3 er2"),
        (
            "cmn",
            "妈妈，东西，音樂，銀行，頭髮，看著我",
            "ma1 ma5 dong1 xi5 yin1 yue4 yin2 hang2 tou2 fa5 kan4 zhe5 wo3",
        ),
        ("cmn", "吃得很好，慢慢地走，很长", "chi1 de5 hen3 hao3 man4 man4 de5 zou3 hen3 chang2"),
        ("cmn", "以他为首，为你做饭", "yi3 ta1 wei2 shou3 wei4 ni3 zuo4 fan4"),
        ("vie", "ma mà mả mã má mạ mát mạt", "ma1 ma2 ma3 ma4 ma5 ma6 mat7 mat8"),
        ("vie", "KHÁCH SẠN, người Việt hoà hòa", "khach7 san6 ngươi2 viêt8 hoa2 hoa2"),
        ("yue", "gwong2dung1 waa2 m4 NG5 sik6", "gwong2 dung1 waa2 m4 ng5 sik6"),
        (None, "kʰa³⁵", "kʰa35"),
        (None, "ŋɔ_55", "ŋɔ55"),
        (None, "ma˨˩", "ma˨˩"),
        (None, "ma˨˩ˀ", "ma˨˩ˀ"),
        (None, "ma˨ˀ˥n", "man˨ˀ˥"),
        (None, "ba1ba22", "ba1 ba22"),
    ],
)
def test_tones_come_from_spelling(language, text, expected, form):
    assert spelt(unicodedata.normalize(form, text), language) == expected


def test_every_marked_syllable_reads_as_its_numbered_form():
    numbered = [base + tone for base in sorted(mandarin._inventory()) if set(base) & set("aeiouv") for tone in "1234"]
    assert len(numbered) > 1600
    assert [spelt(to_tone(each), "cmn") for each in numbered] == numbered


@pytest.mark.parametrize(
    ("language", "text", "parts"),
    [
        ("cmn", "zhuang1", ("zh", "uang", "ng")),
        ("cmn", "quan2", ("q", "van", "n")),
        ("cmn", "you3", ("", "iou", "")),
        ("vie", "nghiêng", ("ngh", "iêng", "ng")),
        ("vie", "gì", ("gi", "i", "")),
        ("yue", "kwaang3", ("kw", "aang", "ng")),
    ],
)
def test_onset_rime_and_coda(language, text, parts):
    (syllable,) = syllables(text, language)
    assert (syllable.onset, syllable.rime, syllable.coda) == parts


def test_vietnamese_homophones_are_one_type():
    assert len({each.segments for each in syllables("da giá rà", "vie")}) == 1
    assert len({each.segments for each in syllables("tai tay đai", "vie")}) == 3


@pytest.mark.parametrize(
    ("language", "text"),
    [
        ("cmn", "ma7"),
        ("cmn", "mǎ2"),
        ("cmn", "qwerty1"),
        ("cmn", "第A名"),
        ("cmn", "001"),
        ("vie", "facebook"),
        ("vie", "20"),
        ("yue", "si9"),
        ("eng", "你好"),
    ],
)
def test_what_cannot_be_read_is_never_guessed(language, text):
    with pytest.raises(InputError):
        languages.read(text, language)


@pytest.mark.parametrize(
    ("text", "expected"), [("小狗", "23"), ("不是一天", "2441"), ("一样", "24"), ("第一天", "411")]
)
def test_sandhi(text, expected):
    read = syllables(text, "cmn")
    assert "".join(mandarin.sandhi_tones([each.tone for each in read], [each.hanzi for each in read])) == expected


def test_english_and_german_pronounce_anything():
    assert [each.label for each in syllables("extra", "eng")] == ["ˈɛk", "stɹə"]
    assert spelt("7", "eng") == spelt("seven", "eng")
    assert len(syllables("blorpington", "eng")) == 3
    assert spelt("3", "deu") == spelt("drei", "deu")
    assert len(syllables("Weißenburg beobachten", "deu")) == 7


@pytest.mark.parametrize(
    ("word", "stress"),
    [("Beiträge", "100"), ("Verhaftung", "010"), ("Natur", "01"), ("Universität", "00001"), ("eine", "10"),
     ("befürwortet", "0100"), ("Überwachung", "0010"), ("fünfzig", "10")],
)  # fmt: skip
def test_a_german_word_has_its_main_stress(word, stress):
    assert "".join(each.stress for each in syllables(word, "deu")) == stress


def test_german_umlauts_are_vowels_of_their_own():
    assert spelt("Ärzte", "deu") == spelt("ärzte", "deu") != spelt("Arzte", "deu")
    assert syllables("fünf", "deu")[0].phones == ("f", "ʏ", "n", "f")


@pytest.mark.parametrize(
    ("digits", "written"),
    [("第3名", "第三名"), ("2019年", "二零一九年"), ("30年", "三十年"), ("涨20%", "涨百分之二十"), ("2个", "两个"),
     ("3,500元", "三千五百元")],
)  # fmt: skip
def test_digits_among_hanzi_are_numbers(digits, written):
    assert spelt(digits, "cmn") == spelt(written, "cmn")


@pytest.mark.parametrize(
    ("label", "base", "tone"),
    [("dẹ̀", "dẹ", "grave"), ("mã́", "mã", "acute"), ("ń", "n", "acute"), ("ča", "ča", None), ("nâ55", "nâ", "55"),
     ("kàá", "kaa", "grave-acute")],
)  # fmt: skip
def test_accents_on_vowels_are_tones_and_other_marks_stay(label, base, tone):
    (syllable,) = syllables(label, None)
    assert (syllable.syllable, syllable.tone) == (base, tone)


def pronounced(text, language=None, dictionary=None):
    words = languages.pronounce(text, language, dictionary)
    return [(each.label, " ".join(each.phones)) for word in words for each in word.syllables]


def test_letters_are_phones_where_there_is_no_language():
    assert pronounced("Shang4hai3, tʰa˧˥ŋma˩ bàyá!") == [
        ("shang4", "sh a ng"),
        ("hai3", "h ai"),
        ("tʰa˧˥ŋ", "tʰ a ŋ"),
        ("ma˩", "m a"),
        ("bà", "b a"),
        ("yá", "y a"),
    ]
    assert pronounced("sik6", "yue") == [("sik6", "s i k")]


@pytest.mark.parametrize(("text", "remedy"), [("привет", "romanise"), ("ma 12", "write it out")])
def test_what_has_no_letters_to_go_by_is_refused(text, remedy):
    with pytest.raises(InputError, match=remedy):
        pronounced(text)


@given(st.text("aeiouybkmnŋghsʰː'.- 135˥˩ˀˈ\u0301\u0323", max_size=12))
def test_a_label_that_the_aligner_writes_reads_back_the_same(text):
    try:
        written = [each for word in languages.pronounce(text, None) for each in word.syllables]
    except InputError:
        return
    for each in written:
        assert each.phones and [again.tone for again in syllables(each.label, None)] == [each.tone]


def test_a_dictionary_comes_first_and_divides_a_script_without_spaces():
    lines = (
        "มา\t0.2\t0.1\t1.0\t1.0\tp a˥\nมา\t0.99\t0.1\t1.0\t1.0\tm aː˧\nนาที\tn aː˧ tʰ iː˥˩\n\nTOMATO  T AH0 M AA1 T OW0"
    )
    dictionary = parse_dictionary(lines, "mine")
    assert pronounced("มานาที ba2", None, dictionary) == [
        ("maː˧", "m aː"),
        ("naː˧", "n aː"),
        ("tʰiː˥˩", "tʰ iː"),
        ("ba2", "b a"),
    ]
    assert [label for label, _ in pronounced("Tomato soup", "eng", dictionary)] == ["tə", "ˈmɑ", "toʊ", "ˈsup"]
    with pytest.raises(InputError, match="mine, line 2: 'ba' has no phones"):
        parse_dictionary("ma m a\nba", "mine")


@pytest.mark.parametrize(
    ("phones", "expected"),
    [("S IH1 NG ER0", ["sɪŋ", "ɝ"]), ("f E n s t 6", ["fEn", "st6"]), ("S OY n @", ["SOY", "n@"]), ("B OY", ["bɔɪ"]),
     ("l e k̚ l a", ["lek̚", "la"]), ("m a t̚ a", ["mat̚", "a"])],
)  # fmt: skip
def test_phones_group_into_syllables(phones, expected):
    assert [each.syllable for each in syllabify(phones.split())] == expected


def test_a_wrong_language_code_suggests_one():
    assert languages.language_code("Mandarin") == "cmn"
    with pytest.raises(InputError, match="Did you mean 'cmn'"):
        languages.language_code("cnm")


@pytest.mark.parametrize(
    ("entry", "language", "labels"),
    [("x\tm a n 1 t a 35", None, ["man1", "ta35"]), ("x,m a n . a,a remark", None, ["man", "a"]),
     ("xr\td e: 6 t @", None, ["de:ɐ̯", "t@"]), ("x\tv iː ɐ", "deu", ["viːɐ̯"])],
)  # fmt: skip
def test_a_dictionarys_other_habits(entry, language, labels):
    word = entry.replace(",", "\t").split("\t")[0]
    assert [label for label, _ in pronounced(word, language, parse_dictionary(entry, "mine"))] == labels
