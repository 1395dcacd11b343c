"""The check on confounds, as every chapter that classifies shows it."""

import pandas as pd

from tonebook.confounds import COMPLETE, MAJORITY, NONE, NOTABLE, is_confounded
from tonebook.plot.scores import intervals
from tonebook.runner import page


def _named(row: pd.Series) -> str:
    if row.get("within_speaker", 0) > row["accuracy"] + NOTABLE:
        return f"the same speaker's other tokens alone score {page.percent(row['within_speaker'])}"
    return f"{row['features']} alone scores {page.with_interval(row['accuracy'], row['ci_low'], row['ci_high'])}"


def warning(confounds: pd.DataFrame, target: str = "tone") -> str:
    """To stand beside any score. Empty unless a confound is complete."""
    if not is_confounded(confounds):
        return ""
    facts = " or ".join(confounds.loc[confounds["confound"] == COMPLETE, "features"])
    return f"In this corpus {target} cannot be told apart from {facts}, so no score here is evidence of {target}."


def describe(confounds: pd.DataFrame, target: str = "tone") -> str:
    """From the table of `tonebook.check_confounds`."""
    floor = confounds.set_index("features").loc[MAJORITY, "accuracy"]
    opening, strong = f"The largest class is {page.percent(floor)} of the tested tokens.", confounds["confound"] != NONE
    if not strong.any():
        return f"{opening} No single fact scores clearly more than {100 * NOTABLE:.0f} points above that."
    ending = warning(confounds, target) or f"A classifier can get that far without hearing {target} itself."
    return f"{opening} But {'; '.join(_named(row) for _, row in confounds[strong].iterrows())}. {ending}"


def show_confounds(confounds: pd.DataFrame, target: str = "tone", *, name: str = "confounds") -> None:
    floor = confounds.set_index("features").loc[MAJORITY, "accuracy"]
    caption = "Accuracy from one fact alone, with 95% intervals. The line marks the majority class."
    page.show_figure(intervals(confounds, reference=floor), caption, name=name)
    page.say(describe(confounds, target))
