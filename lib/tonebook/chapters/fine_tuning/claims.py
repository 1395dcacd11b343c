"""The claims of Shen et al. (2024) about fine-tuning. The paper prints no accuracies, so these are orderings."""

from functools import partial

from tonebook.chapters import verdicts as rules
from tonebook.chapters.fine_tuning.check import check_learning
from tonebook.chapters.shen import ORDERING, PAPER, qualified
from tonebook.chapters.verdicts import Claim, Finding, Tables

# The paper probes each language in its own model.
_FINE_TUNED_ON = {"kehanlu/mandarin-wav2vec2-aishell1": "cmn", "nguyenvulebinh/wav2vec2-base-vi-vlsp2020": "vie"}
_RUNS = {"trained": "training", "scratch": "miniature_training"}  # The table of error rates, by `source`.


def _fine_tuned(kind: str, tables: Tables) -> Finding | None:
    last, language = tables["effects"].groupby("pair").tail(1), tables["corpus"]["language"].item()
    taught = last["pair"].str.rpartition(" → ")[2].map(_FINE_TUNED_ON)
    last = last[(last["kind"] == kind) & (taught.isna() | (taught == language))]
    last = last[(last["source"] != "trained") | (kind == "targets")]
    sources = sorted(set(last["source"]) & set(_RUNS))
    checks = {
        source: check_learning(tables[_RUNS[source]], language, letters=source == "scratch") for source in sources
    }
    if len(sound := last[~last["source"].isin([source for source, check in checks.items() if not check.passed])]):
        last = sound  # A run that failed its check has no say beside one that did not.
    found = (rules.below if kind == "non-tonal" else rules.above)(last)
    found = rules.checked(found, *(checks[source] for source in sources if source in set(last["source"])))
    return qualified(found, last["pair"], tables, is_miniature=bool((last["source"] == "scratch").any()))


def _in_both_directions(tables: Tables) -> Finding | None:
    return rules.both(_fine_tuned("tonal", tables), _fine_tuned("non-tonal", tables))


_tuning = partial(
    Claim,
    section="5.2",
    published=ORDERING,
    chapter="fine_tuning",
    would_test=PAPER,
    measure="A probe's tone accuracy in the last layer after fine-tuning, minus that before.",
)
_EFFECTS = "recorded-tone-accuracy-by-layer-before"

CLAIMS = [
    _tuning("Fine-tuning on Mandarin raises tone accuracy", rule=partial(_fine_tuned, "tonal"), anchor=f"{_EFFECTS}-3"),
    _tuning(
        "Fine-tuning on English lowers Mandarin tone accuracy",
        rule=partial(_fine_tuned, "non-tonal"),
        figure=f"{_EFFECTS}-3",
    ),
    _tuning(
        "Vietnamese tone accuracy rises with fine-tuning on Vietnamese, and falls with English",
        run="vietnamese",
        rule=_in_both_directions,
        figure=f"{_EFFECTS}-2",
    ),
    _tuning(
        "A model keeps tone when its output needs tone",
        published="A conjecture, to explain the effect of fine-tuning",
        measure="A probe's tone accuracy in the last layer after fine-tuning with tone marks, minus that without.",
        rule=partial(_fine_tuned, "targets"),
        would_test="A fine-tuning that learns its tone marks, of more layers and for longer.",
        anchor=_EFFECTS,
    ),
]
