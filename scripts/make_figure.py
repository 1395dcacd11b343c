"""Draw the README's figure, which is the front page's, from the recorded runs."""

from tonebook.book.findings import front_figure
from tonebook.project import ROOT
from tonebook.runner.results import RECORDED, read_results
from tonebook.runner.sources import chapter_names

records = {chapter: read_results(RECORDED / chapter) for chapter in chapter_names()}
front_figure(records).savefig(ROOT / "docs" / "findings.png", dpi=130, metadata={"Software": None})
