from tonebook.corpus.recordings import load_recordings
from tonebook.encoders.recognition import Recogniser, collapse, word_errors


def test_collapse_keeps_double_letters_only_across_a_blank():
    assert collapse("··TTO·OO||·HOO·T|") == "TOO HOT"


def test_word_errors_ignore_case_and_punctuation():
    errors = word_errors("The cat, it's said, sat down.", "A CAT IT'S SAT DOWN NOW")
    assert (errors.substitutions, errors.deletions, errors.insertions, errors.wer) == (1, 1, 1, 0.5)


def test_the_real_model_reads_the_embedded_english():
    recordings = load_recordings("sample-english", pattern="agent-{prompt}")
    errors = Recogniser("facebook/wav2vec2-base-960h").word_errors(recordings, sample=3)
    counts = errors.drop(columns="recording").sum()
    assert len(errors) == 3 and counts["words"] > 20 and counts.drop("words").sum() < 0.3 * counts["words"]
