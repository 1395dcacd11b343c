"""Figures as files for print."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure

from tonebook.cache import writing


def save_for_print(figure: Figure, stem: Path) -> None:
    """`stem.svg` and `stem.pdf`, with text that can be edited, and the same bytes for the same figure."""
    engine = figure.get_layout_engine()
    figure.set_layout_engine("none")  # Showing it has laid it out, which is half the work.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "tonebook"}), writing(stem):
        figure.savefig(f"{stem}.svg", dpi=300, metadata={"Date": None})
        figure.savefig(f"{stem}.pdf", dpi=300, metadata={"CreationDate": None})
    figure.set_layout_engine(engine)
