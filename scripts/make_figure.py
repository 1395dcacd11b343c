"""Draw the README's figure, which is the front page's, from the recorded runs."""

from tonebook.book.findings import front_figure
from tonebook.project import ROOT

front_figure().savefig(ROOT / "docs" / "findings.png", dpi=130, metadata={"Software": None})
