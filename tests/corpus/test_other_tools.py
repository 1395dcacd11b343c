import pytest
from pympi.Elan import Eaf

from support import write_audio
from tonebook import InputError, load_corpus
from tonebook.corpus.textgrids import read_tiers

EXPECTED = [[0.25, 0.5, "ma", "3"], [0.5, 1.25, "ba", "1"]]


def units(folder, *more, **options):
    return load_corpus(folder, **options).syllables[["start", "end", "syllable", "tone", *more]].to_numpy().tolist()


def tiers_of(path):
    return {tier.name: list(map(tuple, tier.intervals)) for tier in read_tiers(path)}


@pytest.fixture
def document():
    document = Eaf()
    document.remove_tier("default")
    document.add_linguistic_type("association", "Symbolic_Association", timealignable=False)
    document.add_linguistic_type("subdivision", "Symbolic_Subdivision", timealignable=False)
    return document


@pytest.mark.parametrize(
    "text",
    [
        "0.250000\t0.500000\tma3\n0.500000\t1.250000\tba1\n",
        "0,25\t0,5\tma3\r\n\\\t100,0\t300,0\r\n0,4\t0,4\tpeak\r\n0,5\t1,25\tba1\r\n1,3\t1,4\t\r\n",
        "syl\t\t00:00:00.250\t0.25\t00:00:00.500\t0.5\t00:00:00.250\t0.25\tma3\n"
        "syl\t\t00:00:00.500\t0.5\t00:00:01.250\t1.25\t00:00:00.750\t0.75\tba1\n",
        '"#file:///a.eaf -- Monday"\n\nsyl\t250\t500\t250\tma\ta.eaf\nsyl\t500\t1250\t750\tba\ta.eaf\n'
        "tone\t250\t500\t250\t3\ta.eaf\ntone\t500\t1250\t750\t1\ta.eaf\n",
        "syl\t01\t0.25\t0.5\tma3\nsyl\t01\t0.5\t1.25\tba1\n",
        "Begin Time - ss.msec\tEnd Time - ss.msec\tsyllable\ttone\t\n0.25\t0.5\tma\t3\t\n0.5\t1.25\tba\t1\t\n",
    ],
)
def test_audacity_labels_and_elan_exports(text, tmp_path):
    write_audio(tmp_path / "a.wav").with_suffix(".txt").write_text(text, newline="")
    assert units(tmp_path) == EXPECTED


def test_other_text_with_times_is_never_aligned_as_a_transcript(tmp_path):
    write_audio(tmp_path / "a.wav").with_suffix(".txt").write_text("0.1\t0.2\tan\tma3\tloud\n")
    with pytest.raises(InputError, match="neither Audacity's labels nor"):
        load_corpus(tmp_path)


def test_an_elan_file_finds_its_recording_and_a_dependent_tier_its_times(document, tmp_path):
    document.add_linked_file("file:///C:/field/take%201.wav", mimetype="audio/x-wav", time_origin="200")
    document.add_tier("syllables", part="Mei")
    document.add_tier("tones", "association", parent="syllables")
    for start, end, syllable, tone in [(50, 300, "ma", "3"), (300, 1050, "ba", "1")]:
        document.add_annotation("syllables", start, end, syllable)
        document.add_ref_annotation("tones", "syllables", start + 1, tone)
    document.to_file(tmp_path / "session.eaf")
    write_audio(tmp_path / "take 1.wav")
    assert units(tmp_path, "speaker") == [[*row, "Mei"] for row in EXPECTED]


def test_subdivisions_without_times_are_joined_in_order_and_never_timed_by_guess(document, tmp_path):
    for name in ("tx@A", "tx@B", "syl@A"):
        document.add_tier(name, parent="tx@A" if name == "syl@A" else None)
    document.add_tier("words@A", "subdivision", parent="tx@A")
    document.add_tier("gloss@A", "association", parent="words@A")
    document.timeslots |= {"ts1": 100, "ts2": None, "ts3": 600, "ts4": 900}
    document.tiers["tx@A"][0]["a1"] = ("ts1", "ts4", "ka pata", None)
    document.tiers["syl@A"][0].update(a3=("ts2", "ts3", "pa", None), a2=("ts1", "ts2", "ka", None))
    document.tiers["syl@A"][0].update(a4=("ts3", "ts4", "ta", None))
    document.tiers["words@A"][1].update(a6=("a1", "pata", "a5", None), a5=("a1", "ka", None, None))
    document.tiers["gloss@A"][1].update(a7=("a6", "go", None, None), a8=("a5", "I", None, None))
    document.to_file(tmp_path / "a.eaf")
    assert tiers_of(tmp_path / "a.eaf") == {
        "A - tx": [(0.1, 0.9, "ka pata")],
        "B - tx": [],
        "A - syl": [(0.1, 0.6, "ka pa"), (0.6, 0.9, "ta")],
        "A - words": [(0.1, 0.9, "ka pata")],
        "A - gloss": [(0.1, 0.9, "I go")],
    }


def test_a_damaged_elan_file_is_named(tmp_path):
    write_audio(tmp_path / "a.wav").with_suffix(".eaf").write_text("<ANNOTATION_DOCUMENT>")
    with pytest.raises(InputError, match="a.eaf cannot be read as an ELAN file"):
        load_corpus(tmp_path)
