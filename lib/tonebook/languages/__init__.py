"""Spelling to syllables, onsets, rimes and tones. Each language module offers `read(text) -> list[Word]`."""

from importlib import import_module

from tonebook.errors import InputError, suggestion
from tonebook.languages import unnamed
from tonebook.languages.dictionary import Dictionary, covering, entry_syllables
from tonebook.languages.phones import with_vocalised_r
from tonebook.languages.records import Word

LANGUAGES = {"cmn": "mandarin", "vie": "vietnamese", "yue": "cantonese", "eng": "english", "deu": "german"}
SPELL_THEIR_TONES = ("cmn", "vie", "yue")
_TWO_LETTER_CODES = {"zh": "cmn", "vi": "vie", "en": "eng", "de": "deu"}


def language_code(language: str | None) -> str | None:
    """The ISO 639-3 code for a code or an English name. Nothing given stays None."""
    if not language:
        return None
    known = {code: code for code in LANGUAGES} | {name: code for code, name in LANGUAGES.items()}
    if code := (known | _TWO_LETTER_CODES).get(language.strip().lower()):
        return code
    raise InputError(
        f"The spelling of language {language!r} is not known. {suggestion(language, known)} "
        "For any other language give none: digits, tone letters, accents or a tone tier are then its tone."
    )


def read(text: str, language: str | None) -> list[Word]:
    """The words of `text`. Raises `SpellingError` if any part of it cannot be read."""
    module = import_module(f"tonebook.languages.{LANGUAGES[language] if language else 'unnamed'}")
    words: list[Word] = module.read(text)
    return words


def pronounce(text: str, language: str | None, dictionary: Dictionary | None = None) -> list[Word]:
    """A transcript's words with their phones: from the `dictionary`, else by the language, else from their letters."""
    if language and not dictionary:
        words = read(text, language)
    else:
        words, dictionary = [], dictionary or {}
        for word in [part for run in unnamed.words_of(text) for part in covering(run, dictionary)]:
            if phones := dictionary.get(word.lower()):
                words.append(Word(word, entry_syllables(with_vocalised_r(phones, word, language))))
            else:
                words += read(word, language) if language else [Word(word, unnamed.syllables_of(word))]
    return [
        Word(text, [each._replace(phones=each.phones or unnamed.letter_phones(each.syllable)) for each in syllables])
        for text, syllables in words
        if syllables
    ]
