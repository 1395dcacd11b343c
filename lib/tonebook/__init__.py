"""An executable book on how machines encode tone and intonation. The public names are listed in __init__.pyi."""

import warnings

import lazy_loader

warnings.filterwarnings("ignore", "IProgress not found")  # In a notebook, our progress bars are plain text.

# Imported on first use, so that the command line starts at once and torch code needs no Praat.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
