"""A fine-tuning tests something only if it has learnt its targets. Each check takes rows of the table `training`."""

import pandas as pd

from tonebook.chapters.verdicts import Check

WITHOUT_TONES, WITH_TONES = "without tone marks", "with tone marks"
MANDARIN_LIMIT, OTHER_LIMIT = 0.3, 0.4  # Errors for each symbol, on held-out speech.
_ALIKE = 0.05


def _within(name: str, rates: pd.Series, limit: float) -> Check:
    extent = " to ".join(dict.fromkeys(f"{rate:.1%}" for rate in (rates.min(), rates.max())))
    return Check(bool((rates <= limit).all()), f"held-out {name} are {extent}, where the limit is {limit:.0%}")


def check_tones(runs: pd.DataFrame, language: str | None) -> Check:
    if (rates := runs["tone_error_rate"].dropna()).empty:
        return Check(False, "no tone marks were held out to test on")
    return _within("tone errors", rates, MANDARIN_LIMIT if language == "cmn" else OTHER_LIMIT)


def check_arms(runs: pd.DataFrame, language: str | None) -> list[Check]:
    """The tones are learnt, and both arms spell about equally well, so that they differ in little but tone."""
    letters = runs.groupby("model")["letter_error_rate"].mean()[[WITH_TONES, WITHOUT_TONES]]
    said = "letter errors are {:.1%} with tone marks and {:.1%} without".format(*letters)
    alike = Check(bool(abs(letters.diff().iloc[1]) <= _ALIKE), f"{said}, and may differ by {100 * _ALIKE:.0f} points")
    return [check_tones(runs[runs["model"] == WITH_TONES], language), alike]


def check_other_language(runs: pd.DataFrame) -> list[Check]:
    """Empty if there was no such arm."""
    others = runs[~runs["model"].isin([WITH_TONES, WITHOUT_TONES])].groupby("model")["letter_error_rate"]
    return [_within(f"letter errors {name}", rates, OTHER_LIMIT) for name, rates in others]
