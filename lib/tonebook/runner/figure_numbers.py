"""Number a chapter's figures, and give each an address that links can use."""

import re
from collections import Counter

_FIGURE = re.compile(r"<figure>(<img [^>]*>)<figcaption>([^<]*)")
_ADDRESS_WORDS = 5


class FigureNumbers:
    """Takes a chapter's outputs in reading order. An address is the caption's first words, so it outlasts a number."""

    def __init__(self) -> None:
        self._addresses: Counter[str] = Counter()

    def label(self, markup: str, *, recorded: bool) -> str:
        def labelled(figure: re.Match[str]) -> str:
            words = re.findall("[a-z0-9]+", figure[2].lower())[:_ADDRESS_WORDS]
            self._addresses[address := "-".join(["recorded" if recorded else "figure", *words])] += 1
            if (repeat := self._addresses[address]) > 1:
                address += f"-{repeat}"
            number = self._addresses.total()
            return f'<figure id="{address}">{figure[1]}<figcaption><b>Figure {number}.</b> {figure[2]}'

        return _FIGURE.sub(labelled, markup)
