"""The real CTC model, on the embedded syllables spliced together so that every join is known."""

import itertools
import shutil

import numpy as np
import pytest

from support import RATE, noise, write_audio
from tonebook import InputError, audio, load_corpus
from tonebook.alignment import viterbi
from tonebook.alignment.aligner import MISFIT
from tonebook.corpus.aligning import align_folder
from tonebook.corpus.splices import boundary_errors, splice
from tonebook.corpus.textgrids import read_textgrid


@pytest.fixture(scope="module")
def spliced(tmp_path_factory):
    folder = tmp_path_factory.mktemp("spliced")
    return folder, splice(load_corpus("sample-mandarin"), folder, sentences=8, seed=1)


def test_known_joins_are_found_in_each_voice(spliced, tmp_path):
    folder, truth = spliced
    written, skipped = align_folder(folder, language="cmn", out=tmp_path)
    assert len(written) == 16 and not skipped
    assert [tier.name for tier in read_textgrid(written[0])] == ["words", "syllables", "phones"]
    for speaker in ("man", "woman"):
        names = [name for name in truth if name.startswith(speaker)]
        found = [each for name in names for each in read_textgrid(tmp_path / f"{name}.TextGrid")[1].intervals]
        errors, inside = boundary_errors(found, [each for name in names for each in truth[name]])
        assert np.median(np.abs(errors)) <= 0.025 and inside.mean() >= 0.95


def test_transcripts_that_do_not_fit_are_left_out(spliced, tmp_path):
    folder = shutil.copytree(spliced[0], tmp_path / "speech")
    texts = [path.read_text() for path in sorted(folder.glob("man/*.lab"))]
    wrong = [texts[6], " ".join(texts[1].split()[:5]), " ".join(texts[2:]), "hello 123", ""]
    for path, text in zip(sorted(folder.glob("man/*.lab")), wrong, strict=False):
        path.write_text(text)
    corpus = load_corpus(folder, language="cmn")
    reasons = corpus.skipped.sort_values("recording")["reason"].tolist()
    assert reasons == [MISFIT] * 3 + ["transcript cannot be read"] * 2 and len(corpus.recordings) == 11


def test_a_long_recording_is_aligned_in_passages(spliced, tmp_path):
    folder, truth = spliced
    parts, expected = [], []
    for name in (name for name in truth if name.startswith("man")):
        offset = sum(map(len, parts)) / RATE
        expected += [each._replace(start=each.start + offset, end=each.end + offset) for each in truth[name]]
        parts += [audio.read(folder / f"{name}.wav"), noise(1, level=3e-4)]
    sound = write_audio(tmp_path / "long.wav", np.concatenate(parts))
    sound.with_suffix(".txt").write_text("\n".join(each.label for each in expected))
    (written,), skipped = align_folder(tmp_path, language="cmn", out=tmp_path)
    assert expected[-1].end > 35 and not skipped
    assert boundary_errors(read_textgrid(written)[1].intervals, expected)[1].mean() >= 0.95


def test_a_users_textgrid_is_never_overwritten(spliced, tmp_path):
    (mine := tmp_path / f"{next(iter(spliced[1]))}.TextGrid").parent.mkdir()
    mine.write_text("hours of work")
    written, (skip,) = align_folder(spliced[0], language="cmn", out=tmp_path)
    assert mine.read_text() == "hours of work" and len(written) == 15 and str(mine) in skip.detail


def test_a_transcript_needs_a_language(spliced):
    with pytest.raises(InputError, match="needs a language"):
        load_corpus(spliced[0])


@pytest.mark.parametrize("seed", range(5))
def test_viterbi_equals_brute_force(seed):
    scores = np.random.default_rng(seed).normal(size=(6, 5))
    optional, costs = np.array([True, False, True, False, True]), np.array([0, 0, 0.7, 0, 0])
    paths = [path for path in itertools.combinations_with_replacement(range(5), 6) if {1, 3} <= set(path)]
    best = max(paths, key=lambda path: scores[range(6), path].sum() - costs[list(set(path))].sum())
    assert tuple(viterbi.best_path(scores, viterbi.Chain(np.arange(5), optional, costs))[0]) == best


def test_the_band_follows_a_path_far_longer_than_itself():
    random = np.random.default_rng(0)
    sounds = np.arange(9000) % 50
    truth = np.repeat(np.arange(9000), random.integers(1, 5, 9000))
    scores = np.eye(50)[sounds[truth]] * 8 + random.normal(size=(len(truth), 50))
    path, _ = viterbi.best_path(scores, viterbi.Chain(sounds, np.zeros(9000, bool), np.zeros(9000)))
    assert (path == truth).mean() > 0.999
