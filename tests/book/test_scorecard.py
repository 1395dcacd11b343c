import re

import pandas as pd
import pytest

from tonebook.book import scorecard_page as shown
from tonebook.book.scorecard import all_records, scorecard
from tonebook.chapters import verdicts as rules
from tonebook.chapters.verdicts import FAILS, HOLDS, UNCLEAR, UNTESTED


def rows(*intervals):
    return pd.DataFrame(
        [((low + high) / 2, low, high) for low, high in intervals], columns=["difference", "ci_low", "ci_high"]
    )


@pytest.mark.parametrize(
    ("intervals", "verdicts"),
    [
        ([(0.03, 0.09)], (HOLDS, FAILS, FAILS)),
        ([(-0.01, 0.01)], (UNCLEAR, UNCLEAR, HOLDS)),
        ([(-0.1, 0.1)], (UNCLEAR, UNCLEAR, UNCLEAR)),
        ([(0.01, 0.09), (-0.01, 0.05)], (UNCLEAR, FAILS, UNCLEAR)),
        ([(0.01, 0.09), (-0.09, -0.03)], (FAILS, FAILS, FAILS)),
    ],
)
def test_above_below_and_equivalent(intervals, verdicts):
    assert tuple(rule(rows(*intervals)).verdict for rule in (rules.above, rules.below, rules.equivalent)) == verdicts


@pytest.mark.parametrize(
    ("rule", "measured", "criterion"),
    [
        (rules.above, "+5.0 points (−1.0 to +11.0) for wide minus F0", "above zero"),
        (rules.below, "+8.0 points (+7.0 to +9.0) for high minus F0", "below zero"),
        (rules.equivalent, "+8.0 points (+7.0 to +9.0) for high minus F0", "above −2.0 points and below +2.0 points"),
    ],
)
def test_a_finding_prints_the_interval_that_decided_it(rule, measured, criterion):
    names = ["low - F0", "owner/wide - F0", "high - F0"]
    found = rule(rows((0.01, 0.03), (-0.01, 0.11), (0.07, 0.09)).assign(comparison=names))
    assert found.measured == f"{measured}, the deciding one of 3 results from +2.0 to +8.0 points"
    assert found.criterion == f"Every interval must lie {criterion}."


def test_a_failed_check_outweighs_any_result():
    clear, against = rules.above(rows((0.1, 0.2))), rules.below(rows((0.1, 0.2)))
    passed, failed = rules.Check(True, "it heard"), rules.Check(False, "it never learnt")
    assert rules.checked(clear, passed).verdict == HOLDS and rules.checked(None, failed) is None
    found = rules.checked(clear, passed, failed)
    assert (found.verdict, found.check) == (UNTESTED, "Passed: it heard. Failed: it never learnt.")
    assert rules.both(against, found).verdict == UNTESTED and rules.both(against, clear).verdict == FAILS


def test_one_seed_settles_nothing():
    one = rules.over_seeds(pd.DataFrame({"model": ["a"], "difference": [0.9]}), "difference", "model")
    assert rules.above(one).verdict == UNCLEAR


@pytest.fixture
def record():
    return all_records()


def test_every_claim_has_a_verdict_and_no_stand_in_passes_for_the_papers_data(record):
    card = scorecard({shown.RECORD: record, shown.BUILD: {}})
    assert list(card)[:5] == ["claim", "published", "measured", "data", "verdict"]
    assert not card.duplicated(["claim", "run"]).any() and set(card["verdict"]) <= {HOLDS, FAILS, UNCLEAR, UNTESTED}
    assert (card.loc[card["run"] == shown.BUILD, "verdict"] == UNTESTED).all()
    assert card.loc[card["verdict"] != UNTESTED, "data"].str.match("Stand-in|Miniature").all()
    assert card.loc[card["verdict"] == UNTESTED, "data"].str.contains("It would take").all()


def test_a_verdict_follows_its_table_and_labels_stay_text(record):
    tables = record["tone_encoding"]["mandarin"].tables
    tables["corpus"]["corpus"] = "<b>mine</b>"
    for (low, high), expected in {(0.1, 0.2): HOLDS, (-0.2, -0.1): FAILS}.items():
        tables["comparisons"] = tables["comparisons"].assign(ci_low=low, ci_high=high)
        card = scorecard({shown.RECORD: record})
        assert card.loc[card["claim"].str.contains("beats the F0"), "verdict"].item() == expected
    assert "&lt;b&gt;mine" in shown.in_full(card, "shen2024") and "<b>mine" not in shown.in_full(card, "shen2024")


def test_the_page_shows_the_record_alone_and_links_each_central_claim_to_its_entry(record):
    card = scorecard({shown.RECORD: record, shown.BUILD: {}})
    entries, central = "".join(shown.in_full(card, paper) for paper in card["paper"].unique()), shown.central(card)
    addresses = re.findall(r'id="(claim-[^"]*)"', entries)
    assert len(set(addresses)) == len(card) / 2 == entries.count('href="studies/') and "A build with" not in entries
    assert set() < set(re.findall(r'href="#([^"]*)"', central)) < set(addresses)
    assert (card.loc[card["check"].str.contains("Failed:"), "verdict"] == UNTESTED).all()
    assert "The run failed its check: the networks had" in central
