import pandas as pd
import pytest

from support import write_audio
from tonebook.corpus.layouts import find_sources
from tonebook.corpus.options import Options
from tonebook.corpus.thchs30_text import read_thchs30_text

VOICE_HEADER = "client_id\tpath\tsentence\tgender\n"
LAYOUTS = {
    "thchs30": (
        {"data/B11_3.wav.trn": "你好 l =\nni3 hao3\nn i3 h ao3\n", "train/B11_3.wav.trn": "../data/B11_3.wav.trn\n"},
        ["data/B11_3.wav", "train/B11_3.wav"],
        ("B11_3", "B11", None, "ni3 hao3"),
    ),
    "vivos": (
        {"train/prompts.txt": "VIVOSSPK01_R001 KHÁCH SẠN\n", "train/genders.txt": "VIVOSSPK01 m\n"},
        ["train/waves/VIVOSSPK01/VIVOSSPK01_R001.wav"],
        ("VIVOSSPK01_R001", "VIVOSSPK01", "m", "KHÁCH SẠN"),
    ),
    "librispeech": (
        {"19/7/19-7.trans.txt": "19-7-0001 GOOD DAY\n"},
        ["19/7/19-7-0001.flac"],
        ("19-7-0001", "19", None, "GOOD DAY"),
    ),
    "magicdata": (
        {"dev/TRANS.txt": "UtteranceID\tSpeakerID\tTranscription\n37_5_1.wav\t37_5\t[FIL]你好\n"},
        ["dev/37_5/37_5_1.wav"],
        ("37_5_1", "37_5", None, "你好"),
    ),
    "common voice": (
        {"validated.tsv": VOICE_HEADER + 'abc\tc1.mp3\t"Hi, you\tfemale\n'},
        ["clips/c1.mp3"],
        ("c1", "abc", "female", '"Hi, you'),
    ),
    "common voice, with a tab in the sentence": (
        {"validated.tsv": VOICE_HEADER + "abc\tc1.mp3\tHi,\tyou\tfemale\n"},
        ["clips/c1.mp3"],
        ("c1", "abc", "female", "Hi, you"),
    ),
    "aishell-1": (
        {
            "data_aishell/transcript/aishell_transcript_v0.8.txt": "BAC009S0002W0122 你好 北京\n",
            "resource_aishell/speaker.info": "0002 M\n",
        },
        ["data_aishell/wav/train/S0002/BAC009S0002W0122.wav"],
        ("BAC009S0002W0122", "S0002", "M", "你好 北京"),
    ),
    "aishell-3": (
        {
            "train/content.txt": "SSB00050001.wav\t你 ni2 好 hao3\n",
            "spk-info.txt": "# voice-file name; age group; gender; accent\nSSB0005\tB\tfemale\tnorth\n",
        },
        ["train/wav/SSB0005/SSB00050001.wav"],
        ("SSB00050001", "SSB0005", "female", "ni2 hao3"),
    ),
    "ljspeech": (
        {"metadata.csv": "LJ1|In 2 days|In two days\n"},
        ["wavs/LJ1.wav"],
        ("LJ1", "unknown", None, "In two days"),
    ),
}


def lay_out(root, texts, sounds=()):
    for name, text in texts.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text, encoding="utf-8")
    for name in sounds:
        write_audio(root / name)
    return root


@pytest.mark.parametrize("name", LAYOUTS)
def test_a_published_layout_is_recognised(name, tmp_path):
    texts, sounds, expected = LAYOUTS[name]
    (source,), skipped = find_sources(lay_out(tmp_path, texts, sounds), Options())
    assert (source.recording, source.speaker, source.sex, source.text) == expected
    assert source.path.is_file() and not skipped


def test_a_thchs30_split_folder_follows_its_pointers(tmp_path):
    (source,), _ = find_sources(lay_out(tmp_path, *LAYOUTS["thchs30"][:2]) / "train", Options())
    assert (source.text, source.hanzi.strip()) == ("ni3 hao3", "你好")


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("a.txt", "北京#1好。\nbei3 jing1 hao3", ("bei3 jing1 hao3", "北京好")),
        ("a.lab", "Běijīng hǎo\n北京 好", ("Běijīng hǎo", "北京好")),
        ("a.txt", "北京\nbei3 jing1\nb ei3 j ing1", ("bei3 jing1", "北京")),
        ("a.txt", "北(bei3)京(jing1)", ("bei3 jing1", "北京")),
        ("t.csv", "file,hanzi,pinyin\na,北京,bei3 jing1", ("bei3 jing1", "北京")),
        ("a.txt", "我买了一个 mp3 和 A4", ("我买了一个 mp3 和 A4", None)),
    ],
)
def test_a_transcript_in_both_hanzi_and_pinyin(name, text, expected, tmp_path):
    (source,), _ = find_sources(lay_out(tmp_path, {name: text}, ["a.wav"]), Options(language="cmn"))
    assert (source.text, source.hanzi) == expected


def test_listed_and_unlisted_clips_are_both_reported(tmp_path):
    rows = {"client_id": ["a", "b"], "path": ["here.mp3", "gone.mp3"], "sentence": ["ba", "ma"]}
    pd.DataFrame(rows).to_excel(tmp_path / "audio_record_details.xlsx", index=False)
    sources, skipped = find_sources(
        lay_out(tmp_path, {}, ["audio_records/here.mp3", "audio_records/extra.mp3"]), Options()
    )
    assert [source.text for source in sources] == ["ba"]
    assert [skip[:2] for skip in skipped] == [("gone", "no audio file"), ("extra", "no labels")]


def test_thchs30_lists_pair_only_the_same_sentence(tmp_path):
    texts = {
        "a.word.txt": "A_1 你 好\nA_2 天 气\nA_3 大\n",
        "a.syllable.txt": "A_1 ni3 hao3\nA_2 ma1 ma5\nA_3 da4 de5\nA_4 tian1 qi4\n",
    }
    syllables, skipped = read_thchs30_text(lay_out(tmp_path, texts))
    assert syllables["hanzi"].tolist() == list("你好天气") and skipped["recording"].tolist() == ["A_2", "A_3"]
