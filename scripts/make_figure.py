"""Draw the README's figure, which is the front page's, from the recorded runs."""

from tonebook.project import ROOT
from tonebook.report.findings import front_figure
from tonebook.runner.chapters import chapter_names
from tonebook.runner.notebook import RECORDED
from tonebook.runner.results import read_results

records = {chapter: read_results(RECORDED / chapter) for chapter in chapter_names()}
front_figure(records).savefig(ROOT / "docs" / "findings.png", dpi=130, metadata={"Software": None})
