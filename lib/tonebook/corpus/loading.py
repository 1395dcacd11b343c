"""`load_corpus`: a manifest name or a path in, a `Corpus` out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tonebook.annotations import Skip
from tonebook.corpus.assembly import assemble
from tonebook.corpus.folder import speaker_table_in
from tonebook.corpus.locating import locate
from tonebook.corpus.options import Columns, Options
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.records import Corpus


def load_corpus(
    corpus: str | Path,
    *,
    language: str | None = None,
    tier: str | Sequence[str] | None = None,
    unit: str = "syllable",
    pattern: str | None = None,
    speakers: str | Path | None = None,
    columns: Columns | None = None,
    tone_map: Mapping[str, str] | None = None,
    sandhi: bool = False,
    vietnamese_tones: int = 8,
    aligner: str | None = None,
    dictionary: str | Path | None = None,
    channel: int | None = None,
    sheet: str | None = None,
) -> Corpus:
    """Read a folder, a table of intervals, or a data set of the manifest, which is downloaded if need be.

    :param corpus: a path, or a name that `tonebook data list` gives.
    :param language: cmn, vie, yue, eng or deu. With none, digits, tone letters, accents or a tier give the tone.
    :param tier: the tier that holds the units, or alternatives where files differ.
    :param unit: what a row is: "syllable", "word" or "phone".
    :param pattern: fields in file names, as in `{speaker}_{syllable}{tone}`, or a regular expression.
    :param speakers: a table of speakers. By default, speakers.csv (or .tsv, .xlsx) in the folder.
    :param columns: our names for a table's columns, mapped to the file's own.
    :param tone_map: tone labels to rename or merge, as in `{"2": "rising", "3": "rising"}`.
    :param sandhi: Mandarin tones as spoken in context, and not as cited.
    :param vietnamese_tones: 8, with checked syllables apart, or 6.
    :param aligner: the CTC model that aligns transcripts.
    :param dictionary: a pronouncing dictionary for the aligner: on each line a word, a tab, then its phones.
    :param channel: the one channel to read, counted from 1. By default, channels are averaged.
    :param sheet: the sheet to read, by its name or its number from 1, where labels are in an Excel workbook.
    :returns: a `Corpus`. Copies of a unit, and whatever could not be read, are listed in its `skipped`.

    >>> corpus = tonebook.load_corpus("sample-mandarin", tone_map={"1": "level"})
    >>> sorted(set(corpus.syllables["tone"]))
    ['2', '3', '4', ...'level']
    """
    located = locate(corpus, language)
    options = Options(
        language=located.language,
        tier=[tier] if isinstance(tier, str) and tier else list(tier or ()),
        unit=unit,
        pattern=pattern or None,
        speakers=Path(speakers).expanduser() if speakers else speaker_table_in(located.files),
        columns=columns or {},
        tone_map=tone_map or {},
        sandhi=sandhi,
        vietnamese_tones=vietnamese_tones,
        aligner=aligner,
        dictionary=Path(dictionary).expanduser() if dictionary else None,
        channel=channel or None,
        sheet=sheet or None,
    )
    recordings, units, skipped, read_from = assemble(*located.sources(options), options, place=located.path)
    dataset = located.dataset
    report_skipped(dataset.name, map(Skip._make, skipped.to_numpy()))
    terms = (dataset.redistributable, dataset.stands_in_for, dataset.credit)
    return Corpus(dataset.name, located.language, recordings, units, skipped, *terms, read_from)
