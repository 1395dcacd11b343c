"""Progress bars, on standard error, for work that lasts more than a moment."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm


class PatientBar(tqdm):
    """A bar that only appears after two seconds."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options | {"delay": 2, "mininterval": 2, "ncols": 100})

    def display(self, *arguments: Any, **options: Any) -> Any:
        # tqdm ignores its own delay when a caller refreshes the bar, as the hub does.
        return self.format_dict["elapsed"] >= self.delay and super().display(*arguments, **options)


@contextmanager
def bars_closed_after() -> Iterator[type[PatientBar]]:
    """A class of bar for the hub, which leaves its own open, to be drawn again under every later one."""
    with ExitStack() as opened:

        class ClosedBar(PatientBar):
            def __init__(self, *arguments: Any, **options: Any) -> None:
                super().__init__(*arguments, **options)
                opened.callback(self.close)

        yield ClosedBar


def progress(items: Iterable[Any] | None = None, description: str = "", **options: Any) -> Any:
    return PatientBar(items, desc=description, **options)
