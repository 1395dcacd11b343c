"""The claims of Shen et al. (2024) about fine-tuning. The paper prints no accuracies, so these are orderings."""

from functools import partial

from tonebook.chapters import verdicts as rules
from tonebook.chapters.shen import ORDERING, PAPER, marked
from tonebook.chapters.verdicts import Claim, Finding, Tables


def _fine_tuned(kind: str, tables: Tables) -> Finding | None:
    last = tables["effects"].groupby("pair").tail(1)
    last = last[(last["kind"] == kind) & ((last["source"] != "trained") | (kind == "targets"))]
    if kind == "tonal":  # Each language is probed in its own model.
        last = last[last["pair"].str.contains("-vi") == (tables["corpus"]["language"].item() == "vie")]
    return marked((rules.below if kind == "non-tonal" else rules.above)(last), last, "pair", tables)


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
        rule=lambda tables: rules.both(_fine_tuned("tonal", tables), _fine_tuned("non-tonal", tables)),
    ),
    _tuning(
        "A model keeps tone when its output needs tone",
        published="A conjecture",
        rule=partial(_fine_tuned, "targets"),
        would_test="The chapter with `model` set.",
        anchor=_EFFECTS,
    ),
]
