"""A fine-tuning tests something only if it has learnt its targets."""

import numpy as np
import pandas as pd

from tonebook.chapters.verdicts import UNTESTED, Check, verdict
from tonebook.confounds import is_confounded

MANDARIN_LIMIT, OTHER_LIMIT = 0.3, 0.4  # Errors for each symbol, on held-out speech.


def check_learning(runs: pd.DataFrame, language: str | None, *, letters: bool = False) -> Check:
    """Runs with tone marks are judged on those. With `letters`, the other runs are judged too, on their letters."""
    has_marks = runs["tone_error_rate"].notna()
    limits = {"tone errors": (runs["tone_error_rate"][has_marks], MANDARIN_LIMIT if language == "cmn" else OTHER_LIMIT)}
    if letters and not has_marks.all():
        limits["letter errors without tone marks"] = (runs["letter_error_rate"][~has_marks], OTHER_LIMIT)
    if not has_marks.any():
        return Check(False, "no tone marks were held out to test on")
    found = [
        f"{name} are {' to '.join(dict.fromkeys(f'{rate:.1%}' for rate in np.sort(rates)[[0, -1]]))}, "
        f"where the limit is {limit:.0%}"
        for name, (rates, limit) in limits.items()
    ]
    return Check(all((rates <= limit).all() for rates, limit in limits.values()), f"held-out {'; '.join(found)}")


def outcome(effects: pd.DataFrame, check: Check, confounds: pd.DataFrame | None = None) -> str:
    """The verdict on whether tone marks raise accuracy in the last layer."""
    is_sound = check.passed and (confounds is None or not is_confounded(confounds))
    return verdict(effects[effects["kind"] == "targets"].tail(1)) if is_sound else UNTESTED
