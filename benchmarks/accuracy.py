"""What bfloat16, and Whisper without its padding, do to each layer's tone accuracy."""

import argparse

import pandas as pd

import tonebook

MOST_POINTS = 0.5  # That bfloat16 may move a layer.
ROUNDED = {"bfloat16": {"precision": "bfloat16"}}
UNPADDED = {"unpadded": {"encoding": "unpadded"}, "both": {"encoding": "unpadded", "precision": "bfloat16"}}
MODELS = {"facebook/wav2vec2-base-960h": ROUNDED, "openai/whisper-tiny": ROUNDED | UNPADDED}


def changes(corpus: tonebook.Corpus, model: str) -> pd.DataFrame:
    """By layer: the default's accuracy in percent, and each setting's difference from it on the same splits."""

    def percent(**settings: str) -> pd.Series:
        states = tonebook.encode(corpus, model, **settings)
        if states.origin["precision"] != settings.get("precision", "float32"):
            raise SystemExit("This machine lacks bfloat16.")
        return 100 * tonebook.probe(states, corpus.syllables).set_index("layer")["accuracy"]

    exact = percent()
    return pd.DataFrame({"float32": exact} | {name: percent(**each) - exact for name, each in MODELS[model].items()})


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", nargs="?", default="common-voice-zh", help="a Mandarin data set or folder")
    corpus, largest = tonebook.load_corpus(parser.parse_args().corpus, language="cmn"), 0.0
    for model in MODELS:
        table = changes(corpus, model)
        print(f"{model}, {len(corpus.syllables):,} syllables\n{table.round(2).to_string()}", flush=True)
        largest = max(largest, table["bfloat16"].abs().max())
    print(f"bfloat16 moves a layer by {largest:.2f} points at most, where {MOST_POINTS} is allowed.")
    raise SystemExit(int(largest > MOST_POINTS))


if __name__ == "__main__":
    main()
