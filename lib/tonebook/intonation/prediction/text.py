"""What the text says of each word and syllable."""

import pandas as pd
from HanTa.HanoverTagger import HanoverTagger

from tonebook.intonation.melody import Melody
from tonebook.intonation.phrases import phrase_numbers
from tonebook.progress import progress

UNTAGGED = "none"
_MODELS = {"deu": "morphmodel_ger.pgz", "eng": "morphmodel_en.pgz"}
_LONGEST_SENTENCE, _COMMONEST, _FARTHEST = 100, 30, 4


def _tagged(words: pd.DataFrame, language: str) -> pd.Series:
    tagger, tags = HanoverTagger(_MODELS[language]), dict[int, str]()
    for _, sentence in progress(words.groupby("sentence")["word"], "Tagging"):
        spelt = [word.lower() if word.isupper() and word != "I" else word for word in sentence]
        tags.update(zip(sentence.index, tagger.tag_sent(spelt, taglevel=0), strict=True))
    return pd.Series(tags)


def tag_words(melody: Melody, phrases: pd.DataFrame, *, language: str | None, tier: str = "pos") -> pd.DataFrame:
    """Give each word a part of speech.

    :param melody: from `measure_melody`.
    :param phrases: from `find_phrases`.
    :param language: HanTa tags `eng` and `deu`. In any other, the 30 commonest words stand in for tags.
    :param tier: a tier of tags, used instead if it tags most of the words. The rest then get the tag `none`.
    :returns: a row for each word: `word`, `phrase`, `sentence`, `tag`, the tag's `source`, and whether it is `in_tier`.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> tonebook.tag_words(melody, tonebook.find_phrases(melody), language="eng")["tag"].head(2).tolist()
    ['PNP', 'VBB']
    """
    syllables = melody.syllables.assign(phrase=phrase_numbers(melody, phrases))
    firsts = syllables.drop_duplicates("word_number", ignore_index=True)
    words = firsts.get("word", firsts["label"]).fillna(firsts["label"]).to_frame("word").join(firsts["phrase"])
    within = firsts.groupby("recording").cumcount() // _LONGEST_SENTENCE
    words["sentence"] = firsts.groupby(["recording", within], sort=False).ngroup()
    given = firsts.reindex(columns=[tier.lower()])[tier.lower()]
    if given.notna().mean() > 0.5:
        tags, source = given.fillna(UNTAGGED), f"the tier “{tier}”"
    elif language in _MODELS:
        tags, source = _tagged(words, language), "the HanTa tagger"
    else:
        forms = words["word"].str.lower()
        tags = forms.where(forms.isin(forms.value_counts().index[:_COMMONEST]), "other word")
        source = f"the {_COMMONEST} commonest words, as a stand-in for a tagger"
    return words.assign(tag=tags, source=source, in_tier=given.notna())


def syllable_contexts(melody: Melody, words: pd.DataFrame) -> pd.DataFrame:
    """Describe each syllable by the text alone.

    :param melody: from `measure_melody`.
    :param words: from `tag_words`.
    :returns: categories, in a row for each syllable: its distance `from_word_start`, `to_word_end`,
        `from_phrase_start` and `to_phrase_end`, up to 4; the tags of its word and the two beside it, `tag-1` to
        `tag1`; and likewise the syllables' `stress-1` to `stress1`. What is not known is empty.

    >>> melody = tonebook.measure_melody(tonebook.load_corpus("sample-english", pattern="demo-{prompt}"))
    >>> words = tonebook.tag_words(melody, tonebook.find_phrases(melody), language=None)
    >>> tonebook.syllable_contexts(melody, words)["from_phrase_start"].head(2).tolist()
    ['0', '1']
    """
    word_of = melody.syllables["word_number"].to_numpy()
    units = pd.DataFrame({"word": word_of, "phrase": words["phrase"].to_numpy()[word_of]})
    stress, contexts = melody.syllables.reindex(columns=["stress"])["stress"], {}
    for unit in units:
        contexts[f"from_{unit}_start"] = units.groupby(unit).cumcount().clip(upper=_FARTHEST)
        contexts[f"to_{unit}_end"] = units.groupby(unit).cumcount(ascending=False).clip(upper=_FARTHEST)
    for shift in (-1, 0, 1):
        contexts[f"tag{shift}"] = words.groupby("phrase")["tag"].shift(-shift).to_numpy()[word_of]
        contexts[f"stress{shift}"] = stress.groupby(units["phrase"]).shift(-shift)
    return pd.DataFrame(contexts).astype("str").fillna("")
