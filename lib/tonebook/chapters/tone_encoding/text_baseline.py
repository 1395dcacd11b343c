"""The paper's BERT baseline on transcripts alone: how well can tone be guessed from the characters?"""

import pandas as pd

from tonebook.corpus import manifest
from tonebook.corpus.download import fetch
from tonebook.corpus.overview import skip_counts
from tonebook.corpus.thchs30_text import read_thchs30_text
from tonebook.encoders.text import encode_words
from tonebook.errors import InputError
from tonebook.probing.probes import fit_probes, group_splits
from tonebook.probing.splits import PROTOCOLS


def text_baseline(name: str, model: str, *, seed: int) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Scores, sizes and skips. A sentence that many speakers read is the same to a text model, so it counts once."""
    if (dataset := manifest.named(name)).kind != "text" or not model:
        raise InputError("`text_corpus` needs a `text_model`, and a data set of transcripts, such as thchs30-text.")
    spoken, skipped = read_thchs30_text(fetch(dataset))
    units = spoken[spoken["recording"] == spoken.groupby("sentence")["recording"].transform("first")]
    states, scores = encode_words(units.groupby("recording", sort=False)["hanzi"].agg(list).tolist(), model), {}
    for protocol in PROTOCOLS:
        splits = group_splits(units, exclude=["5"], protocol=protocol, repeats=1, seed=seed)
        scores[protocol] = fit_probes({states.origin["name"]: states}, splits).best_layers()
    sizes = {"corpus": name, "utterances": spoken["recording"].nunique(), "sentences": units["recording"].nunique()}
    table = pd.concat(scores, names=["protocol"]).reset_index("protocol")
    return table, pd.DataFrame([sizes | {"units": len(splits.task.units)}]), skip_counts(skipped)
