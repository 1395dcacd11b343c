"""The claims of Shen et al. (2024) about fine-tuning. The paper prints no accuracies, so these are orderings."""

from functools import partial

from tonebook.chapters import verdicts as rules
from tonebook.chapters.fine_tuning.effects import GIVEN, OTHER, TARGETS, TRAINED
from tonebook.chapters.learnt import check_arms, check_other_language
from tonebook.chapters.shen import ORDERING, PAPER, qualified
from tonebook.chapters.verdicts import Check, Claim, Finding, Tables

# The paper probes each language in its own model.
_FINE_TUNED_ON = {"kehanlu/mandarin-wav2vec2-aishell1": "cmn", "nguyenvulebinh/wav2vec2-base-vi-vlsp2020": "vie"}
_OURS = {"tonal": TRAINED, "non-tonal": OTHER, TARGETS: TRAINED}  # The arm that speaks to each kind of claim.


def checks_of(source: str, tables: Tables) -> list[Check]:
    if source == OTHER:
        return check_other_language(tables["training"])
    return check_arms(tables["training"], tables["corpus"]["language"].item())


def fine_tuned(kind: str, tables: Tables) -> Finding | None:
    last, language = tables["effects"].groupby("pair").tail(1), tables["corpus"]["language"].item()
    taught = last["pair"].str.rpartition(" → ")[2].map(_FINE_TUNED_ON)
    last = last[(last["kind"] == kind) & (taught.isna() | (taught == language))]
    last, given = last[last["source"].isin([GIVEN, _OURS[kind]])], last[last["source"] == GIVEN]
    checks = checks_of(_OURS[kind], tables) if len(last) > len(given) else []
    if len(given) and not all(check.passed for check in checks):
        last, checks = given, []  # A run that failed its check has no say beside a published pair.
    found = rules.checked((rules.below if kind == "non-tonal" else rules.above)(last), *checks)
    return qualified(found, last["pair"], tables, is_miniature=False)


def _in_both_directions(tables: Tables) -> Finding | None:
    return rules.both(fine_tuned("tonal", tables), fine_tuned("non-tonal", tables))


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
    _tuning("Fine-tuning on Mandarin raises tone accuracy", rule=partial(fine_tuned, "tonal"), anchor=_EFFECTS),
    _tuning(
        "Fine-tuning on English lowers Mandarin tone accuracy",
        rule=partial(fine_tuned, "non-tonal"),
        would_test="The chapter with an arm on English. The manual gives the command.",
        figure="what-has-not-been-run",
    ),
    _tuning(
        "Vietnamese tone accuracy rises with fine-tuning on Vietnamese, and falls with English",
        run="vietnamese",
        rule=_in_both_directions,
        would_test="The chapter on Vietnamese sentences, with an arm on English. The manual gives the command.",
        figure="what-has-not-been-run",
    ),
    _tuning(
        "A model keeps tone when its output needs tone",
        published="A conjecture, to explain the effect of fine-tuning",
        measure="A probe's tone accuracy in the last layer after fine-tuning with tone marks, minus that without.",
        rule=partial(fine_tuned, TARGETS),
        would_test="A fine-tuning that learns its tone marks.",
        anchor=_EFFECTS,
    ),
]
