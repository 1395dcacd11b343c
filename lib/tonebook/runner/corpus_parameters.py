"""How a corpus is read. These lines join the parameters cell of every chapter, and are options of `load_corpus`."""

# ruff: noqa: E501
# fmt: off
language: str = ""  # cmn, vie, yue, eng or deu. If empty, the data set's own; failing that, digits, tone letters, accents, or a tone tier or column are the tone.
tier: list = []  # The tier of the units, or alternatives where files differ.
unit: str = "syllable"  # syllable, word or phone.
pattern: str = ""  # Fields in file names or labels, such as {speaker}_{label}.
speakers: str = ""  # A table of speakers, if it is not speakers.csv in the folder.
columns: dict = {}  # Our names for a table's columns, mapped to the file's own where they differ.
tone_map: dict = {}  # Tone labels to rename or merge.
sandhi: bool = False  # Mandarin tones as spoken in context, and not as cited.
vietnamese_tones: int = 8  # 8, with checked syllables apart, or 6.
channel: int = 0  # The one channel to read, counted from 1. With 0, channels are averaged.
sheet: str = ""  # The sheet of an Excel workbook, by name or number, where several hold data.
dictionary: str = ""  # A pronouncing dictionary for aligning transcripts, if letters or the language will not do.
