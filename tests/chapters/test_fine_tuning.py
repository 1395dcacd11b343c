import numpy as np
import pandas as pd
import pytest

import tonebook
from planted import with_interval
from support import copy_lists, save_tiny_model, tables_of
from tonebook.chapters import learnt, lessons
from tonebook.chapters.fine_tuning.claims import CLAIMS
from tonebook.chapters.learnt import WITH_TONES, WITHOUT_TONES

MANDARIN, ENGLISH, VIETNAMESE, TARGETS = CLAIMS


def test_the_chapter_on_a_users_folder(recordings, tiny_models, tmp_path):
    parent, other = str(tiny_models["wav2vec2"]), str(save_tiny_model("wav2vec2", tmp_path / "other", seed=1))
    parameters = {"corpus": str(recordings), "language": "cmn", "model": parent, "repeats": 1, "seeds": 2}
    parameters |= {"fine_tuning": "{steps: 3, trained_layers: 1}", "pairs": [[parent, other]]}
    tables = tables_of("fine_tuning", parameters | {"other_corpus": "sample-english"}, tmp_path)
    effects = tables["effects"]
    assert list(effects)[:7] == ["pair", "layer", "before", "after", "difference", "ci_low", "ci_high"]
    assert effects.groupby("source")["pair"].nunique().to_dict() == {"given": 1, "trained": 3, "other language": 1}
    assert (effects.query("source != 'given' and layer < 2")["difference"] == 0).all()
    assert effects["difference"].tolist() == pytest.approx((effects["after"] - effects["before"]).tolist(), abs=1e-5)
    assert tables["training"]["tone_error_rate"].isna().tolist() == [True, False, True] * 2
    minutes = tables["training"].groupby("seed")["minutes"]
    assert (minutes.max() - minutes.min() < 0.5).all()
    assert tables["by_seed"].query("kind == 'targets'")["tested"].sum() == tables["design"]["tested"].item()
    assert {"majority class", "speaker", "segments"} < set(tables["confounds"]["features"])
    assert set(tables["by_type"]["types"]) == {"reserved"}
    page = (tmp_path / "fine_tuning.ipynb").read_text("utf-8")
    assert "Failed: held-out tone errors are" in page and "explanation is not tested here" in page


@pytest.fixture
def apart(recordings, tmp_path):
    """Two folders that share no recording."""
    for number, grid in enumerate(sorted(recordings.rglob("*.TextGrid"))):
        (folder := tmp_path / "ab"[number % 2] / grid.parent.name).mkdir(parents=True, exist_ok=True)
        for file in grid.parent.glob(f"{grid.stem}.*"):
            (folder / file.name).write_bytes(file.read_bytes())
    return str(tmp_path / "a"), str(tmp_path / "b")


def test_a_whole_whisper_is_taught_on_one_corpus_and_probed_on_two_others(apart, tiny_models, tmp_path):
    parameters = {"corpus": apart[0], "own_corpus": apart[1], "language": "cmn", "model": str(tiny_models["whisper"])}
    parameters |= {"fine_tuning": "{steps: 3, batch: 1, learning_rate: 0.1}", "transfer_corpus": apart[0]}
    tables = tables_of("fine_tuning", parameters, tmp_path / "out")
    effects = tables["effects"]
    assert effects["layer"].tolist() == [0, 1, 2] * 3 and effects.query("layer == 0")["difference"].any()
    tested = tables["by_type"].groupby("types")["tested"].first()
    assert set(tested.index) == {"reserved", "taught"} and tested.sum() == tables["corpus"]["units"].item()
    assert tables["transfer"]["pair"].equals(effects["pair"]) and tables["control"]["pair"].equals(effects["pair"])
    on_tone = tables["baselines"].query("task != 'consonant'").groupby("task")["features"].agg(set)
    assert on_tone.tolist() == [{"phonetician's baseline", "majority class"}] * 2


def test_lessons_hold_no_tested_audio_and_withhold_the_reserved_tones(speech, recordings):
    units = speech.syllables.assign(speaker=speech.syllables["recording"])
    many = tonebook.Corpus(**vars(speech) | {"syllables": units})
    for corpus, new_voices in ((speech, False), (many, True)):
        for taught in lessons.plan_lessons(corpus, seeds=2):
            tested, heard = corpus.syllables[taught.is_unheard], corpus.syllables[~taught.is_unheard]
            assert sum(len(clip.said) for clip in taught.clips) == len(heard) and taught.has_new_voices == new_voices
            assert taught.withheld == set(heard["syllable"][taught.is_reserved[~taught.is_unheard]])
            assert bool(taught.withheld) == new_voices
            for clip in taught.clips:
                own = tested[tested["recording"].map(corpus.recordings["digest"]) == clip.audio_digest]
                assert not any(((own["start"] < end) & (own["end"] > start)).any() for start, end in clip.pieces)
    with pytest.raises(tonebook.InputError, match="on which the model would be tested"):
        lessons.plan_lessons(speech, str(recordings))


def runs(tones=(0.2,), letters=(0.1, 0.1), english=0.2):
    rows = [(WITHOUT_TONES, letters[0], np.nan), ("on English", english, np.nan)]
    rows += [(WITH_TONES, letters[1], rate) for rate in tones]
    return pd.DataFrame(rows, columns=["model", "letter_error_rate", "tone_error_rate"])


@pytest.mark.parametrize(
    ("language", "rates", "passed"),
    [("cmn", [0.3], True), ("cmn", [0.1, 0.31], False), ("vie", [0.4], True), (None, [0.41], False)],
)
def test_every_seed_must_learn_its_tones(language, rates, passed):
    assert [check.passed for check in learnt.check_arms(runs(rates), language)] == [passed, True]


def planted(sign=1, language="cmn", **errors):
    """With `sign` 1, every arm with tones gains clearly, and every other loses."""
    arms = [("non-tonal", "trained"), ("tonal", "trained"), ("non-tonal", "other language"), ("targets", "trained")]
    effects = pd.DataFrame(arms, columns=["kind", "source"]).assign(pair=list("abcd"))
    return {
        "effects": with_interval(effects, "difference", sign * np.array([0.2, 0.2, -0.2, 0.2]), 0.05),
        "training": runs(**errors),
        "corpus": pd.DataFrame({"language": [language]}),
    }


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text[:25])
def test_a_claim_follows_the_sign_of_the_effect_unless_tone_is_confounded(claim):
    assert [claim.rule(planted(sign)).verdict for sign in (1, 0, -1)] == ["holds", "inconclusive", "does not hold"]
    one_tone_each = tonebook.check_confounds(pd.DataFrame({"speaker": list("abcd") * 10, "tone": list("1234") * 10}))
    assert claim.rule(planted() | {"confounds": one_tone_each}).verdict == "not tested"


@pytest.mark.parametrize(
    ("errors", "untested"),
    [
        ({"tones": [0.55]}, [MANDARIN, VIETNAMESE, TARGETS]),
        ({"tones": [np.nan]}, [MANDARIN, VIETNAMESE, TARGETS]),
        ({"letters": (0.1, 0.2)}, [MANDARIN, VIETNAMESE, TARGETS]),
        ({"english": 0.5}, [ENGLISH, VIETNAMESE]),
    ],
)
def test_a_claim_is_tested_only_if_its_own_arms_learnt_their_targets(errors, untested):
    assert [claim for claim in CLAIMS if claim.rule(planted(**errors)).verdict == "not tested"] == untested


def test_each_language_is_judged_in_its_own_published_model():
    models = ["kehanlu/mandarin-wav2vec2-aishell1", "nguyenvulebinh/wav2vec2-base-vi-vlsp2020"]
    given = pd.DataFrame({"pair": [f"parent → {model}" for model in models], "kind": "tonal", "source": "given"})
    given = with_interval(given, "difference", np.array([0.2, -0.2]), 0.1)
    for language, verdict in {"cmn": "holds", "vie": "does not hold"}.items():
        tables = planted(0, language, tones=[0.55])  # The failed fine-tuning has no say.
        assert MANDARIN.rule(tables | {"effects": pd.concat([given, tables["effects"]])}).verdict == verdict


def test_the_chapter_on_ready_made_pairs_alone(tmp_path):
    models = [str(save_tiny_model("wav2vec2", tmp_path / str(seed) / "model", seed=seed)) for seed in range(2)]
    parameters = {"corpus": str(copy_lists(tmp_path / "speech")), "language": "cmn"}
    parameters |= {"protocol": "published", "encoding": "published"}
    pairs = [[*models, "tonal"], [*reversed(models), "non-tonal"]]
    tables = tables_of("fine_tuning", parameters | {"model": "", "pairs": pairs}, tmp_path / "out")
    forth, back = (rows["difference"].to_numpy() for _, rows in tables["effects"].groupby("pair"))
    assert forth.any() and forth == pytest.approx(-back)
    assert VIETNAMESE.rule(tables).verdict != "not tested" and TARGETS.rule(tables) is None
