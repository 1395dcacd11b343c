"""The claims of Shen et al. (2024). The paper prints figures and no accuracies, so these are orderings."""

from functools import partial

import pandas as pd

from tonebook.scorecard import rules
from tonebook.scorecard.rules import UNCLEAR, Claim, Finding, Tables

_ORDERING = "An ordering, shown in a figure"
_PAPER = "The paper profile, with its corpora and models."
_SAME_PACE = 0.1  # Of the whole training run.


def _compared(claim: str, tables: Tables) -> Finding | None:
    return rules.above(tables["comparisons"][tables["comparisons"]["claim"] == claim])


def _of_kind(tables: Tables, table: str, kind: str) -> pd.DataFrame:
    return tables[table].merge(tables["features"][tables["features"]["kind"] == kind])


def _encodes_tone(tables: Tables) -> Finding | None:
    floor = tables["best_layers"].query("features == 'majority class'")
    return rules.above(rules.unpaired(_of_kind(tables, "best_layers", "non-tonal"), floor, "accuracy"))


def _rises(tables: Tables) -> Finding | None:
    layers = _of_kind(tables, "accuracy", "tonal").groupby("features")
    return rules.above(rules.unpaired(layers.tail(1), layers.head(1), "accuracy", on="features"))


def _against_english(model: str, tables: Tables) -> pd.DataFrame:
    best = tables["best_layers"]
    return rules.unpaired(
        best[best["features"].str.contains(model)], best.query("features == 'facebook/wav2vec2-base'"), "accuracy"
    )


def _marked(finding: Finding | None, rows: pd.DataFrame, column: str, tables: Tables) -> Finding | None:
    """Of two miniatures, one may have heard the probed voices. Nothing follows from such a run."""
    if not finding:
        return None
    is_miniature = bool((rows["source"] == "scratch").any())
    is_confounded = is_miniature and tables["pretraining"]["hears_probed_voices"].any()
    names = ", ".join(rows[column].unique())
    return finding._replace(
        verdict=UNCLEAR if is_confounded else finding.verdict, models=names, is_miniature=is_miniature
    )


def _fine_tuned(kind: str, tables: Tables) -> Finding | None:
    last = tables["effects"].groupby("pair").tail(1)
    last = last[(last["kind"] == kind) & ((last["source"] != "trained") | (kind == "targets"))]
    if kind == "tonal":  # Each language is probed in its own model.
        last = last[last["pair"].str.contains("-vi") == (tables["corpus"]["language"].item() == "vie")]
    return _marked((rules.below if kind == "non-tonal" else rules.above)(last), last, "pair", tables)


def _with_source(rows: pd.DataFrame, column: str) -> pd.DataFrame:
    return rows.assign(source=rows[column].str.contains(" miniature").map({True: "scratch", False: "series"}))


def _beats_baselines(tables: Tables) -> Finding | None:
    rows = _with_source(tables["gains"][tables["gains"]["claim"].str.startswith("Trained models beat")], "comparison")
    return _marked(rules.above(rows), rows.assign(model=rows["comparison"].str.rpartition(" - ")[0]), "model", tables)


def _same_pace(tables: Tables) -> Finding | None:
    rows = _with_source(tables["pace"].query("task == 'consonant - tone'"), "model")
    shares = rows[["step", "ci_low", "ci_high"]].div(rows["last_step"], axis=0)
    return _marked(rules.equivalent(shares, _SAME_PACE, value="step", form="+.0f", unit="%"), rows, "model", tables)


def _human(pattern: str, tables: Tables, *, alike: bool = False) -> Finding | None:
    rows = tables["human_pattern"].query("source != 'model'")
    rows = rows[rows["claim"].str.contains(pattern)]
    return _marked((rules.equivalent if alike else rules.above)(rows), rows, "comparison", tables)


_encoding = partial(Claim, section="5.1", published=_ORDERING, chapter="tone_encoding", would_test=_PAPER)
_tuning = partial(Claim, section="5.2", published=_ORDERING, chapter="fine_tuning", would_test=_PAPER)
_learning = partial(Claim, published=_ORDERING, chapter="learning_trajectories", would_test=_PAPER)
_LAYERS, _EFFECTS = "recorded-accuracy-of-the-probe-for", "recorded-tone-accuracy-by-layer-before"

CLAIMS = [
    _encoding("Models trained without a tone language still encode Mandarin tone", rule=_encodes_tone, anchor=_LAYERS),
    _encoding("They encode Vietnamese tone too", rule=_encodes_tone, prefix="second_"),
    _encoding("Every layer of every model beats the F0 baseline", rule=partial(_compared, "Every layer beats F0")),
    _encoding("Every layer of every model beats the MFCC baseline", rule=partial(_compared, "Every layer beats MFCC")),
    _encoding(
        "The F0 and MFCC baselines beat BERT, which only reads", rule=partial(_compared, "F0 and MFCC beat text alone")
    ),
    _encoding(
        "Models trained on a tone language encode tone better",
        rule=partial(_compared, "Tonal training scores higher, at the best layer"),
        anchor=_LAYERS,
    ),
    _encoding("In those models, the last layer holds more tone than the first", rule=_rises),
    _encoding(
        "The other models lose tone in their last layers",
        rule=partial(_compared, "Non-tonal models drop by the last layer"),
    ),
    _encoding("Models trained on a tone language lose less there", rule=partial(_compared, "Tonal models drop less")),
    _encoding(
        "On Vietnamese, the Cantonese model beats the English one",
        prefix="second_",
        rule=lambda tables: rules.above(_against_english("cantonese", tables)),
    ),
    _encoding(
        "On Vietnamese, the Mandarin model does as the English one does",
        prefix="second_",
        rule=lambda tables: rules.equivalent(_against_english("mandarin", tables)),
    ),
    _tuning(
        "Fine-tuning on Mandarin raises tone accuracy (last layer)",
        rule=partial(_fine_tuned, "tonal"),
        anchor=f"{_EFFECTS}-3",
    ),
    _tuning("Fine-tuning on English lowers it", rule=partial(_fine_tuned, "non-tonal")),
    _tuning(
        "On Vietnamese too, fine-tuning on the language raises it and on English lowers it",
        prefix="second_",
        rule=lambda tables: rules.both(_fine_tuned("tonal", tables), _fine_tuned("non-tonal", tables)),
    ),
    _tuning(
        "A model keeps tone when its output needs tone",
        published="A conjecture",
        rule=partial(_fine_tuned, "targets"),
        would_test="The chapter with `model` set.",
        anchor=_EFFECTS,
    ),
    _learning(
        "Pre-trained models pass the F0 and MFCC baselines, on tones and on consonants",
        section="5.3.1",
        rule=_beats_baselines,
    ),
    _learning(
        "Unlike children, models learn tones no sooner than consonants (margin: a tenth of training)",
        section="5.3.1",
        published="No clear difference",
        rule=_same_pace,
        anchor="recorded-accuracy-at-the-best-layer",
    ),
    _learning(
        "The English model falls furthest behind on T1-T4 and T2-T3, as English listeners do",
        section="5.3.2",
        rule=partial(_human, "T1-T4"),
        anchor="recorded-the-paired-difference-on-each",
    ),
    _learning("The English model falls behind on sh against x", section="5.3.2", rule=partial(_human, "sh-x")),
    _learning(
        "The two models match on ch-zh-q and on s-z-c",
        section="5.3.2",
        published="No clear difference",
        rule=partial(_human, "ch-zh-q|s-z-c", alike=True),
    ),
]
