"""The models that are used when none is named."""

ALIGNER = "facebook/wav2vec2-base-960h"


def text_model_for(language: str | None) -> str:
    return "sentence-transformers/all-MiniLM-L6-v2" if language == "eng" else "google-bert/bert-base-multilingual-cased"
