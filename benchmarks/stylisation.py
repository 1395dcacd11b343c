"""Stylisation against CoPaSul (`pip install copasul`), from the same F0 tracks, phrases and syllables.

Both interpolate, smooth, fit each phrase's baseline and fit a cubic to each syllable. Neither clusters.
"""

import contextlib
import copy
import io
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import soundfile
from copasul.copasul import Copasul
from timing import race

from tonebook import audio, find_phrases, load_corpus, stylise
from tonebook.annotations import Interval, Tier
from tonebook.corpus.textgrids import write_textgrid
from tonebook.intonation.melody import melody_of, track_corpus

corpus = load_corpus("sample-english")
whole = corpus.recordings.index[corpus.recordings["duration"] < 30]
corpus = replace(corpus, syllables=corpus.syllables[corpus.syllables["recording"].isin(whole)].reset_index(drop=True))
start = time.perf_counter()
tracks = track_corpus(corpus)
print(
    f"Tracking {corpus.recordings['duration'][whole].sum() / 60:.0f} minutes, for both: "
    f"{time.perf_counter() - start:.1f} s"
)


def ours() -> np.ndarray:
    melody = melody_of(corpus.syllables, tracks, pause=0.12)
    phrases = find_phrases(melody, jump=3)
    stylise(melody, phrases, order=3)
    return phrases["slope"].to_numpy()


def lay_out(folder: Path) -> dict:
    melody = melody_of(corpus.syllables, tracks, pause=0.12)
    tables = {"phrases": find_phrases(melody, jump=3), "syllables": melody.syllables}
    for number, (rows, times, f0) in enumerate(tracks):
        name = corpus.syllables["recording"][rows[0]]
        spans = {
            tier: table.loc[table["recording"] == name, ["start", "end"]].to_numpy() for tier, table in tables.items()
        }
        tiers = [Tier(tier, [Interval(*span, "x") for span in its_spans]) for tier, its_spans in spans.items()]
        write_textgrid(folder / f"{number:04}.TextGrid", tiers, corpus.recordings["duration"][name])
        rows = np.rint(100 * times[0]).astype(int) + np.arange(len(f0))
        padded = np.bincount(rows, np.nan_to_num(f0))
        # CoPaSul 1.5.3 doubles a track's rows, and then fits the wrong stretch, when this range overshoots by rounding.
        while len(np.arange(0, (len(padded) - 1) / 100 + 0.01, 0.01)) != len(padded):
            padded = np.append(padded, 0)
        np.savetxt(folder / f"{number:04}.f0", np.column_stack([np.arange(len(padded)) / 100, padded]), fmt="%.2f")
        soundfile.write(folder / f"{number:04}.wav", audio.read(corpus.recordings["path"][name]), audio.RATE)
    files = {"f0": ("f0", "tab"), "aud": ("wav", "wav"), "annot": ("TextGrid", "TextGrid"), "pulse": ("pulse", "tab")}
    places = {kind: {"dir": str(folder), "ext": suffix, "typ": form} for kind, (suffix, form) in files.items()}
    places |= {kind: {"dir": str(folder / "out"), "stm": "out"} for kind in ("export", "pic")}
    places |= {"glob": {"tier": "phrases"}, "loc": {"tier_ag": "syllables"}, "channel": {"phrases": 1, "syllables": 1}}
    places["chunk"] = {"tier": ["phrases"]}
    unwanted = ("clst_loc", "clst_glob", "styl_rhy_f0", "styl_rhy_en", "export")
    return {
        "fsys": places | {"label": {"pau": "<P>", "chunk": "c", "syl": "s"}},
        "navigate": {f"do_{step}": False for step in unwanted},
        "preproc": {"smooth": {"mtd": "sgolay", "win": 5, "ord": 3}},
        "styl": {"register": "bl"},
    }


def theirs(settings: dict) -> np.ndarray:
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        files = Copasul().process(config=copy.deepcopy(settings))["data"]
    return np.array([phrase["decl"]["bl"]["c"][0] for file in files.values() for phrase in file[0]["glob"].values()])


def slopes_agree(a: np.ndarray, b: np.ndarray) -> bool:
    r = np.corrcoef(a, b)[0, 1]
    print(f"  {len(a)} slopes: r = {r:.3f}, median difference {np.median(np.abs(a - b)):.2f} semitones")
    return r > 0.9


with tempfile.TemporaryDirectory() as folder:
    settings = lay_out(Path(folder))
    race(
        "Stylisation",
        {"CoPaSul": lambda: lambda: theirs(settings), "tonebook": lambda: ours},
        same=slopes_agree,
        apart=False,
    )
