import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tonebook import InputError, read_contours
from tonebook.corpus import tables

TOKENS = [
    ("an", "ka", "1", [200.5, 210.5, 220.5]),
    ("an", "ka", "2", [180.0, 170.0, 160.0]),
    ("bo", "pa", "1", [99.0, 100.0, 101.0]),
]
LONG = [["speaker", "word", "tone", "time", "f0"]]
LONG += [[*facts, step / 100, value] for *facts, track in TOKENS for step, value in enumerate(track)]
WIDE = [["speaker", "word", "tone", "f0_1", "f0_2", "f0_3"], *([*facts, *track] for *facts, track in TOKENS)]


@pytest.fixture
def read(tmp_path):
    def read_text(text, **options):
        (tmp_path / "f0.txt").write_text(text, encoding="utf-8")
        return read_contours(tmp_path / "f0.txt", **{"points": 3} | options)

    return read_text


def tracks(contours):
    return contours.filter(regex=r"f0_\d").round(6).to_numpy().tolist()


def assert_tokens(contours):
    assert contours[["speaker", "word", "tone"]].to_numpy().tolist() == [list(token[:3]) for token in TOKENS]
    assert tracks(contours) == [token[3] for token in TOKENS]


@given(
    rows=st.sampled_from([LONG, WIDE]),
    style=st.sampled_from([(",", "."), (";", ","), ("\t", "."), ("\t", ",")]),
    cell=st.sampled_from(["{}", " {} ", '"{}"']),
    top=st.sampled_from(["", "\n\n", "Pitch, by speaker; first try\n\n"]),
    ending=st.sampled_from(["\n", "\r\n", "\n\n", "\r"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    case=st.sampled_from([str.lower, str.upper]),
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, rows, style, cell, top, ending, encoding, case):
    separator, decimal = style
    rows = [[case(name) for name in rows[0]], *rows[1:], [""] * len(rows[0])]
    lines = [separator.join(cell.format(str(value).replace(".", decimal)) for value in row) for row in rows]
    (tmp_path / "f0.csv").write_bytes((top + ending.join(lines)).encode(encoding))
    assert_tokens(read_contours(tmp_path / "f0.csv", points=3))


@pytest.mark.parametrize("rows", [LONG, WIDE])
def test_excel(rows, tmp_path):
    with pd.ExcelWriter(tmp_path / "f0.xlsx") as workbook:
        pd.DataFrame(["Notes"]).to_excel(workbook, sheet_name="about")
        pd.DataFrame(rows).to_excel(workbook, sheet_name="data", header=False, index=False, startrow=2, startcol=1)
    assert_tokens(read_contours(tmp_path / "f0.xlsx", points=3))


@pytest.mark.parametrize("missing", ["--undefined--", "undefined", "NA", "NaN", "0", "0.000", ""])
def test_missing_f0_is_never_a_frequency(missing, read):
    text = f"tone,f0_0,f0_1,f0_2,f0_3,f0_4\n1,{missing},100,{missing},120,130\n2,{missing},{missing},{missing},90,90\n"
    contours = read(text, points=5)
    assert tracks(contours) == [[100, 100, 110, 120, 130]] and contours["voiced_share"].tolist() == [0.6]
    assert "line 3" in contours.attrs["skipped"][0].detail
    assert tracks(read(text, points=4, voiced_only=True)) == [[100, 110, 120, 130]]


def test_uneven_times_and_numbered_columns_are_put_in_order(read):
    assert tracks(read("token,time,f0\na,1.0,200\na,0,100\na,0.1,110\n")) == [[100, 150, 200]]
    assert tracks(read("tone,P10,P9,P11\n1,110,100,120\n", columns={"f0": "P"})) == [[100, 110, 120]]


def test_voicesauce_and_both_praatsauces(read):
    rows = [(start, start + step, f0 + step) for start, f0 in [(100, 120), (500, 220)] for step in range(3)]
    voicesauce = "Filename\tLabel\tseg_Start\tseg_End\tt_ms\tH1c\tstrF0\tsF0\t\n"
    voicesauce += "".join(f'a.mat\t"ma3"\t{start}\t{start + 2}\t{t}\t0\t{f0}\t0\t\n' for start, t, f0 in rows)
    old = "Filename,Label,seg_Start,seg_End,t,t_ms,f0\n"
    old += "".join(f"a,ma3,{start / 1e3},1,{t - start + 1},{t / 1e3},{f0}\n" for start, t, f0 in rows)
    current = "file\tlabel\tt\tf0\n" + "".join(f" a.wav\tma3\t{t / 1e3}\t{f0}\n" for _, t, f0 in rows)
    for text in (voicesauce, old, current):
        contours = read(text)
        assert tracks(contours) == [[120, 121, 122], [220, 221, 222]] and set(contours["tone"]) == {"3"}


@pytest.mark.parametrize(
    "rows",
    [
        ["7,an,0", "7,bo,0", "7,an,1", "7,bo,1", "7,an,2", "7,bo,2"],
        ["7,an,0", "7,an,1", "7,an,2", "7,an,0", "7,an,1", "7,an,2"],
        ["7,an,0", "7,an,1", "7,an,2", "7,an,900", "7,an,901", "7,an,902"],
    ],
    ids=["another speaker", "time starts again", "much later"],
)
def test_two_tokens_with_one_id_stay_two(rows, read):
    assert len(read("token,speaker,time,f0\n" + "".join(f"{row},150\n" for row in rows))) == 2


def test_a_key_may_span_columns_and_a_tone_be_part_of_a_label(read):
    text = "Set,Take,Item,Step,Pitch\n" + "".join(
        f"1,{take},H_ka,{step},{100 * take}\n" for step in range(3) for take in (1, 2)
    )
    with pytest.raises(InputError, match="lines 2 and 3.*token"):
        read(text)
    contours = read(text, columns={"token": ["Set", "Take"]}, pattern="{tone}_{word}", tone_map={"H": "high"})
    assert contours[["token", "word", "tone", "f0_0"]].to_numpy().tolist() == [
        ["1/1", "ka", "high", 100],
        ["1/2", "ka", "high", 200],
    ]


def test_a_folder_of_tables_with_speakers(tmp_path):
    for name in ("an", "bo"):
        (tmp_path / f"{name}.csv").write_text("word,f0_1,f0_2,f0_3\nmǎ,100,110,120\n", encoding="utf-8")
    (tmp_path / "speakers.csv").write_text("speaker,sex\nan,F\n")
    contours = read_contours(tmp_path, language="cmn")
    assert contours[["speaker", "sex", "tone"]].fillna("").to_numpy().tolist() == [
        ["an", "female", "3"],
        ["bo", "", "3"],
    ]
    assert "'bo'" in contours.attrs["skipped"][0].detail


def test_muong_codes(tmp_path):
    tokens = [(101, 1.0), (101, 5.0), (531, 9.0), (521, 12.0), (6101, 15.0)]
    rows = [(uid, start, cycle / 100, (cycle + 1) / 100, 150) for uid, start in tokens for cycle in range(3)]
    pd.DataFrame(rows, columns=["uid", "syl_begin", "cyc_begin", "cyc_end", "f0"]).to_csv(
        tmp_path / "crdo-MTQ_KTM_F12.tsv", sep="\t"
    )
    contours = read_contours(tmp_path)
    assert contours["tone"].tolist() == ["T5", "T5", "T4"] and set(contours["sex"]) == {"female"}
    assert np.all(contours["speaker"] == "F12") and np.allclose(contours["duration"], 0.03)


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("tone,time,f0\n1,0,high\n", {}, "line 2: 'high' in column 'f0'"),
        ("tone;time;f0\n1;0;1,200\n1;1;99.5\n", {}, "one decimal sign"),
        ("tone,time,f0\n1,0,1.5\n1,1,2\n", {}, "not F0 in hertz"),
        ("tone,time,f0\n1,0,120,5\n", {}, "line 2, has more cells"),
        ("tone,time,Freq\n1,0,120\n", {}, "no F0 column"),
        ("tone,time,Hertz\n1,0,120\n", {"columns": {"f0": "Herz"}}, "Did you mean 'Hertz'"),
        ("tone,time,f0\n1,0,120\n", {"columns": {"speker": "tone"}}, "Did you mean 'speaker'"),
        ("tone,time,f0,F0\n1,0,120,130\n", {}, "more than one column"),
        ('word,time,f0\n"ka,0,120\nka,1,120\n', {}, "quotation"),
        ("word,time,f0\nka,0,120\n,1,120\n", {}, "line 3, has no word"),
        ("", {}, "no header"),
        ("tone,time,f0\n1,0,120\n", {"points": 100_000}, "from 2 to 1,000"),
        ("tone,time,f0\n1,0,120\n", {"f0_unit": "semitone"}, "Did you mean 'semitones'"),
        ("tone,time,f0\n1,0,220\n", {"f0_unit": "semitones"}, "median is 220"),
        ("tone,time,F0 (st)\n1,0,120\n", {}, "heading says semitones"),
        ("tone,time,F0 (mel)\n1,0,220\n", {"f0_unit": "hertz"}, "heading says mel"),
    ],
)
def test_a_doubtful_table_is_explained(text, options, message, read):
    with pytest.raises(InputError, match=message):
        read(text, **options)


def test_a_tone_saved_as_a_float_is_the_same_tone(read):
    assert read("tone,f0_1,f0_2,f0_3\n1.0,99,99,99\n1,99,99,99\n")["tone"].tolist() == ["1", "1"]


@pytest.mark.parametrize(
    "text",
    [
        '"tone" "f0_1" "f0_2" "f0_3"\n"1" "H" 100 110 120\n',
        "tone\tf0_1\tf0_2\tf0_3\n7\tH\t100\t110\t120\n",
        "tone,F0 1 (Hz),F0 2 (Hz),F0 3 (Hz)\nH,100,110,120\n",
        "tone,f0,f0_1,f0_2,f0_3\nH,110,100,110,120\n",
        "tone,f0_st_1,f0_st_2,f0_st_3,f0_hz_1,f0_hz_2,f0_hz_3\nH,0,1.7,3.2,100,110,120\n",
        "tone,F0_0%,F0_25%,F0_100%\nH,100,105,120\n",
        "tone,f0_1,f0_2,f0_3\nH,100,110,120\nTotal,100,110,120\n",
        "word,tone,f0_1,f0_2,f0_3\nmean,H,100,110,120\nMean,,100,110,120\nRecorded in May\n",
        "tone,Time (s),Pitch (Hz)\nH,0,100\nH,0.1,110\nH,0.2,120\nTotal,,330\n",
        "tone,time,f0\nH,0,100\nH,0,100\nH,1,110\nH,1,110\nH,2,120\nH,2,120\n",
    ],
)
def test_other_programs_habits(text, read):
    contours = read(text)
    assert tracks(contours) == [[100, 110, 120]] and contours["tone"].tolist() == ["H"]
    assert bool(contours.attrs["skipped"]) == any(mark in text for mark in ("Total", "Mean", "H,1,110"))


def test_a_sheet_is_chosen_by_name_or_number(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "f0.xlsx") as workbook:
        for name, rows in [("Pilot", WIDE[:2]), ("Main", WIDE)]:
            pd.DataFrame(rows).to_excel(workbook, sheet_name=name, header=False, index=False)
    with pytest.raises(InputError, match="'Pilot', 'Main'. Choose one with `sheet`"):
        read_contours(path)
    assert [len(read_contours(path, sheet=sheet)) for sheet in ("main", "1")] == [3, 1]


def wide_text(values):
    return pd.DataFrame(values).add_prefix("f0_").assign(tone="H").to_csv(index=False)


@pytest.mark.parametrize(("unit", "scale"), [("semitones", 1), ("cents", 100)])
@pytest.mark.parametrize("reference", [1, 16.35, 50, 100, 200])
def test_semitones_and_cents_are_never_taken_for_hertz(unit, scale, reference, read):
    semitones = 12 * np.log2(200 / reference) + np.random.default_rng(0).normal(0, 2.5, (20, 3))
    with pytest.raises(InputError, match="f0_unit"):
        read(wide_text(semitones * scale))
    contours = read(wide_text(semitones * scale), f0_unit=unit)
    assert np.allclose(tracks(contours), semitones, atol=1e-6) and set(contours["f0_unit"]) == {"semitones"}


def test_zero_is_a_z_score_and_a_low_voice_is_hertz(read):
    assert tracks(read(wide_text([[-1, 0, 2]]), f0_unit="z")) == [[-1, 0, 2]]
    random = np.random.default_rng(0)
    assert len(read(wide_text(90 * 2 ** random.normal(0, 2 / 12, (20, 3))))) == 20
    assert "f0_unit" not in read(wide_text(random.normal(90, 2, (20, 3))), f0_unit="hertz")


def test_na_is_no_tone_but_na_is_a_syllable(read):
    contours = read("word,tone,f0_1,f0_2,f0_3\nna,NA,99,99,99\nNA,1,99,99,99\n")
    assert contours[["word", "tone"]].fillna("").to_numpy().tolist() == [["na", ""], ["", "1"]]


def test_a_speaker_is_filled_down_only_where_given_once(read):
    def speakers(*cells):
        contours = read("speaker,sex,tone,f0_1,f0_2,f0_3\n" + "".join(f"{each},1,99,99,99\n" for each in cells))
        return (contours["speaker"] + contours["sex"].fillna("")).tolist(), len(contours.attrs["skipped"])

    assert speakers("an,f", ",", "bo,", ",") == (["anfemale", "anfemale", "bo", "bo"], 0)
    assert speakers("an,", "an,", ",", "bo,") == (["an", "an", "bo"], 1)


def test_speakers_spelt_alike_are_reported(read):
    (skip,) = read("speaker,tone,f0_1,f0_2,f0_3\nAnn,1,99,99,99\nann,1,99,99,99\n").attrs["skipped"]
    assert "'Ann', 'ann' count as different speakers" in skip.detail


def test_folders_name_the_speakers_of_tables_with_one_name(tmp_path):
    for name in ("mei", "jun"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "f0.csv").write_text(wide_text([[100, 110, 120]]))
        (tmp_path / name / "provenance.json").write_text('{"microphone": "headset"}')
    (tmp_path / "notes.txt").write_text("The pitch of each word\nwas measured at the same time of day, in Praat.\n")
    contours = read_contours(tmp_path)
    assert contours["speaker"].tolist() == ["jun", "mei"]
    assert [skip[:2] for skip in contours.attrs["skipped"]] == [("notes.txt", "not a table of F0")]


@pytest.mark.parametrize(("column", "pause"), [("Token_Number", 0), ("Take", 0.2), (None, 0.6)])
def test_repetitions_of_a_word_stay_apart(column, pause, read):
    rows = [(take, take * (0.3 + pause) + step / 100, 100 + take) for take in range(12) for step in range(30)]
    table = pd.DataFrame(rows, columns=[column, "time", "f0"]).filter([column or "", "time", "f0"])
    contours = read(table.assign(word="ma1").to_csv(index=False))
    assert contours["f0_2"].tolist() == list(range(100, 112)) and np.allclose(contours["duration"], 0.29)


def test_a_stretch_of_creak_does_not_divide_a_token(read):
    assert len(read("word,t_ms,f0\n" + "".join(f"ma3,{t},100\n" for t in [*range(60), *range(200, 260)]))) == 1


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("tone,Duration (ms),f0_1,f0_2,f0_3\n1,250,99,99,99\n", 0.25),
        ("tone,dur,f0_1,f0_2,f0_3\n1,250,99,99,99\n", 0.25),
        ("tone,duration,Onset,Offset,f0_1,f0_2,f0_3\n1,long,1.5,1.75,99,99,99\n", 0.25),
        ("tone,duration,f0_1,f0_2,f0_3\n1,2.5E-01,99,99,99\n", 0.25),
        ("tone,onset,offset,f0_1,f0_2,f0_3\n1,99,120,99,110,120\n2,120,99,120,110,99\n", None),
        ("tone,t_ms,f0\n1,100,99\n1,200,99\n1,350,99\n", 0.25),
        ("tone,time,f0\n1,0,99\n1,0.5,99\n1,1,99\n", None),
        ("tone,time,f0\n1,1,99\n1,2,99\n1,3,99\n", None),
    ],
)
def test_duration_is_in_seconds_or_absent(text, seconds, read):
    assert read(text).iloc[0].get("duration") == seconds


@given(st.integers(1, 60), st.booleans(), st.integers(0, 99))
def test_blocks_and_row_order_make_no_difference(read, monkeypatch, cells, is_melted, seed):
    monkeypatch.setattr(tables, "_BLOCK_CELLS", cells)
    f0 = np.random.default_rng(seed).uniform(120, 300, (5, 4)).round(3)
    rows = [(f"w{token}", step, f0[token, step], token) for token in range(5) for step in range(4)]
    rows = sorted(rows, key=lambda row: row[is_melted])
    text = pd.DataFrame(rows, columns=["word", "step", "f0", "block"]).to_csv(index=False)
    contours = read(text, points=4, keep_tracks=True)
    assert tracks(contours) == np.stack(contours["track"]).tolist() == f0.tolist()
    assert contours["block"].tolist() == list("01234")
