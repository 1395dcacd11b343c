"""The claims of Shen et al. (2024) about fine-tuning. The paper prints no accuracies, so these are orderings."""

from functools import partial

from tonebook.chapters import verdicts as rules
from tonebook.chapters.fine_tuning.check import check_learning
from tonebook.chapters.shen import ORDERING, PAPER, qualified
from tonebook.chapters.verdicts import UNTESTED, Claim, Finding, Tables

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
    failed = {source: check.measured for source, check in checks.items() if not check.passed}
    if failed and last["source"].isin(failed).all():
        finding: Finding | None = Finding(
            UNTESTED, f"The fine-tuning never learnt its targets: {min(failed.values())}."
        )
    else:
        last = last[~last["source"].isin(failed)]
        finding = (rules.below if kind == "non-tonal" else rules.above)(last)
    return qualified(finding, last["pair"], tables, is_miniature=bool((last["source"] == "scratch").any()))


def _in_both_directions(tables: Tables) -> Finding | None:
    findings = [_fine_tuned(kind, tables) for kind in ("tonal", "non-tonal")]
    return next((each for each in findings if each and each.verdict == UNTESTED), rules.both(*findings))


_tuning = partial(Claim, section="5.2", published=ORDERING, chapter="fine_tuning", would_test=PAPER)
_EFFECTS = "recorded-tone-accuracy-by-layer-before"

CLAIMS = [
    _tuning(
        "Fine-tuning on Mandarin raises tone accuracy (last layer)",
        rule=partial(_fine_tuned, "tonal"),
        anchor=f"{_EFFECTS}-3",
    ),
    _tuning("Fine-tuning on English lowers it", rule=partial(_fine_tuned, "non-tonal")),
    _tuning(
        "On Vietnamese too, fine-tuning on the language raises it and on English lowers it",
        run="vietnamese",
        rule=_in_both_directions,
    ),
    _tuning(
        "A model keeps tone when its output needs tone",
        published="A conjecture",
        rule=partial(_fine_tuned, "targets"),
        would_test="A fine-tuning that learns its tone marks, of more layers and for longer.",
        anchor=_EFFECTS,
    ),
]
