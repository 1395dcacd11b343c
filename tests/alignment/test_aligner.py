"""The real CTC model, on the embedded syllables spliced together so that every join is known."""

import itertools
import shutil

import numpy as np
import pytest

from support import RATE, noise, write_audio, write_recording
from tonebook import InputError, audio, languages, load_corpus
from tonebook.alignment import viterbi
from tonebook.alignment.aligner import MISFIT
from tonebook.annotations import Interval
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


def assert_accurate(units, expected):
    found = list(map(Interval._make, units[["start", "end", "label"]].to_numpy()))
    errors, inside = boundary_errors(found, expected)
    assert np.median(np.abs(errors)) <= 0.025 and inside.mean() >= 0.95
    assert units["tone"].tolist() == [each.label[-1] for each in expected]


def test_with_no_language_the_letters_are_enough(spliced):
    folder, truth = spliced
    assert_accurate(load_corpus(folder).syllables, [each for name in sorted(truth) for each in truth[name]])


def test_a_dictionary_pronounces_words_that_letters_cannot(spliced, tmp_path):
    folder, truth = shutil.copytree(spliced[0], tmp_path / "speech"), spliced[1]
    labels = sorted({each.label for own in truth.values() for each in own})
    signs = {label: chr(0xA000 + number) for number, label in enumerate(labels)}  # Yi syllables.
    for name, own in truth.items():
        (folder / f"{name}.lab").write_text("".join(signs[each.label] for each in own), encoding="utf-8")
    phones = {label: " ".join(languages.read(label, "cmn")[0].syllables[0].phones) + label[-1] for label in labels}
    (dictionary := tmp_path / "yi.dict").write_text("".join(f"{signs[k]}\t{v}\n" for k, v in phones.items()), "utf-8")
    assert_accurate(load_corpus(folder, dictionary=dictionary).syllables, [e for n in sorted(truth) for e in truth[n]])
    with pytest.raises(InputError, match="or a `dictionary`, or romanise it"):
        load_corpus(folder)


@pytest.mark.parametrize("naming", ["{}", "{} - pinyin"])
def test_tiers_of_utterances_are_aligned_inside_each_interval(naming, spliced, tmp_path):
    folder, truth = spliced
    parts, expected, tiers = [], [], {naming.format("man"): [], naming.format("woman"): []}
    for name in sorted(truth, key=lambda name: name[::-1]):
        start, samples = sum(map(len, parts)) / RATE, audio.read(folder / f"{name}.wav")
        parts.append(samples)
        if name != "man/003":  # Speech that nobody transcribed.
            expected += [each._replace(start=each.start + start, end=each.end + start) for each in truth[name]]
            text = " ".join(each.label for each in truth[name]) + " {laughs}"
            tiers[naming.format(name.split("/")[0])].append((start + 0.1, start + len(samples) / RATE - 0.1, text))
    tiers["translation"] = [(start, end, "just some words") for start, end, _ in tiers[naming.format("man")]]
    write_recording(tmp_path / "field" / "talk", tiers, np.concatenate(parts))
    corpus = load_corpus(tmp_path / "field", language="cmn")
    assert_accurate(corpus.syllables, expected)
    assert corpus.syllables["speaker"].value_counts().to_dict() == {"woman": 96, "man": 84} and corpus.skipped.empty
    (written,), _ = align_folder(tmp_path / "field", language="cmn", out=tmp_path / "out")
    shutil.copy(written, tmp_path / "field")
    assert_accurate(load_corpus(tmp_path / "field", language="cmn").syllables, expected)


@pytest.mark.parametrize("damage", [lambda data: data[: len(data) // 2], lambda data: data[:-64] + bytes(64)])
def test_a_damaged_cache_entry_is_computed_again(damage, spliced, tmp_path, monkeypatch):
    monkeypatch.setenv("TONEBOOK_CACHE", str(tmp_path / "cache"))
    (tmp_path / "speech").mkdir()
    for file in spliced[0].glob("man/00[01].*"):
        shutil.copy(file, tmp_path / "speech")
    first = load_corpus(tmp_path / "speech", language="cmn")
    entries = [*tmp_path.glob("cache/alignments/*.json"), *tmp_path.glob("cache/evidence/*/*.safetensors")]
    whole = [entry.read_bytes() for entry in entries]
    for entry in entries:
        entry.write_bytes(damage(entry.read_bytes()))
    assert load_corpus(tmp_path / "speech", language="cmn").digest == first.digest
    assert len(entries) == 3 and [entry.read_bytes() for entry in entries] == whole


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
