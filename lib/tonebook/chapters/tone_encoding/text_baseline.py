"""The paper's BERT baseline on transcripts alone: how well can tone be guessed from the characters?"""

import pandas as pd

from tonebook.confounds import MAJORITY
from tonebook.corpus import manifest
from tonebook.corpus.download import fetch
from tonebook.corpus.overview import skip_counts
from tonebook.corpus.thchs30_text import read_thchs30_text
from tonebook.encoders.text import encode_words
from tonebook.errors import InputError
from tonebook.probing import scores
from tonebook.probing.baselines import majority
from tonebook.probing.contrasts import tone_task
from tonebook.probing.layers import Experiment, probe_layers
from tonebook.probing.splits import PROTOCOLS, make_splits


def text_baseline(name: str, model: str, *, seed: int) -> dict[str, pd.DataFrame]:
    """A sentence that many speakers read is the same to a text model each time, so it counts once."""
    if (dataset := manifest.named(name)).kind != "text" or not model:
        raise InputError("`text_corpus` needs a `text_model`, and a data set of transcripts, such as thchs30-text.")
    spoken, skipped = read_thchs30_text(fetch(dataset))
    units = spoken[spoken["recording"] == spoken.groupby("sentence")["recording"].transform("first")].reset_index(
        drop=True
    )
    features = encode_words(units.groupby("recording", sort=False)["hanzi"].agg(list).tolist(), model)
    task, best = tone_task(units, "cmn"), {}
    for protocol in PROTOCOLS:
        design = make_splits(task, protocol=protocol, repeats=1, seed=seed)
        experiment = Experiment(task, design, selects_on_test=protocol == "published")
        predictions = {features.origin["name"]: probe_layers(features, experiment), MAJORITY: majority(experiment)}
        best[protocol] = scores.best_layers(predictions, experiment)
    sizes = {
        "utterances": spoken["recording"].nunique(),
        "sentences": units["recording"].nunique(),
        "units": len(task.units),
    }
    return {
        "text_baseline": pd.concat(best, names=["protocol"]).reset_index("protocol"),
        "text_corpus": pd.DataFrame([{"corpus": name} | sizes]),
        "text_skip_counts": skip_counts(skipped),
    }
