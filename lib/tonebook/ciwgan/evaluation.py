"""Measure generators against the natural speech that they were trained on."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import torch

from tonebook.acoustics.pitch import PitchRange
from tonebook.ciwgan import agreement, outputs
from tonebook.ciwgan.gam import adjusted_r2, permutation_p
from tonebook.ciwgan.networks import Generator
from tonebook.ciwgan.pitch_classes import PitchClasses
from tonebook.ciwgan.tokens import Tokens
from tonebook.resampling import GroupBootstrap, bounds

_TRAINING_VALUE = 1.0
_VECTORS_IN_TRAINING = 50


def _mean_contours(contours: np.ndarray, labels: np.ndarray) -> pd.DataFrame:
    means = pd.DataFrame(contours, columns=np.linspace(0, 1, outputs.POINTS)).groupby(labels).mean().dropna()
    return means.rename_axis(index="label", columns="position").stack().rename("f0").reset_index()


def correlation(first: np.ndarray, second: np.ndarray) -> dict[str, float]:
    """Pearson's r over all points of the tokens voiced in both, with an interval from resampling tokens."""
    both = ~np.isnan(first[:, 0] + second[:, 0])
    if both.sum() < 5:
        return {"r": np.nan, "ci_low": np.nan, "ci_high": np.nan, "voiced_share": both.mean()}
    x, y = first[both], second[both]
    sums = np.stack([np.ones_like(x), x, y, x * x, y * y, x * y], axis=2).sum(axis=1)
    n, sx, sy, xx, yy, xy = np.vstack([sums.sum(0), GroupBootstrap([np.arange(len(x))]).totals(sums)]).T
    r = (n * xy - sx * sy) / np.sqrt(((n * xx - sx**2) * (n * yy - sy**2)).clip(1e-12))
    low, high = bounds(r[1:])
    return {"r": r[0], "ci_low": low, "ci_high": high, "voiced_share": both.mean()}


class Examiner:
    """For one set of voices. Only here do tone labels enter."""

    def __init__(
        self, tokens: Tokens, *, codes: int, vectors: int, value: float, pitch_range: PitchRange | None, seed: int
    ) -> None:
        self._tokens, self._codes, self._vectors, self._value, self._seed = tokens, codes, vectors, value, seed
        self.pitch_range = pitch_range or outputs.range_of(tokens.waveforms, tokens.unlabelled.speakers, tokens.rate)
        tones, labels = pd.factorize(tokens.table["tone"], sort=True)
        self._labelled, self.labels = tones >= 0, list(labels)
        self._natural, self._tones = self._contours(tokens.waveforms[self._labelled]), tones[self._labelled]
        self._judge = agreement.ToneJudge(self._natural, self._tones, seed=seed)

    def _contours(self, waveforms: np.ndarray) -> np.ndarray:
        return outputs.contours_of(waveforms, self._tokens.rate, self.pitch_range)

    def _said(self, generator: Generator, vectors: int, value: float) -> tuple[np.ndarray, np.ndarray]:
        inputs, codes = outputs.fixed_inputs(vectors, self._codes, value=value, seed=self._seed)
        return self._contours(outputs.speak(generator, inputs)), codes

    def _tone_names(self, matched: agreement.Agreement) -> list[str]:
        return [self.labels[tone] if tone < len(self.labels) else "none" for tone in matched.tone_of_code]

    def natural(self) -> dict[str, pd.DataFrame]:
        """What the natural tokens themselves score."""
        table, speech, seed = self._tokens.table, self._tokens.unlabelled, self._seed
        q = PitchClasses(
            torch.from_numpy(speech.waveforms), speech.speakers, rate=self._tokens.rate, classes=self._codes, seed=seed
        )
        plain = agreement.kmeans_clusters(self._natural, self._codes, seed=seed)
        facts = {
            "tokens": len(table),
            "speakers": table["speaker"].nunique(),
            "without_tone": int((~self._labelled).sum()),
            "cut_short": int(table["cut_short"].sum()),
            "sample_rate": self._tokens.rate,
            "pitch_floor": self.pitch_range.floor,
            "pitch_ceiling": self.pitch_range.ceiling,
            "voiced_share": np.mean(~np.isnan(self._natural[:, 0])),
            "adjusted_r2": adjusted_r2(self._natural, self._tones),
            "judge_accuracy": self._judge.accuracy,
            "kmeans_agreement": agreement.cluster_agreement(plain, self._tones, seed=seed),
            "pitch_q_agreement": agreement.cluster_agreement(q.of_real.numpy()[self._labelled], self._tones, seed=seed),
        }
        contours = _mean_contours(self._natural, np.array(self.labels)[self._tones])
        return {"natural": pd.DataFrame([facts]), "natural_contours": contours}

    def final(self, generator: Generator) -> tuple[dict[str, pd.DataFrame], agreement.Agreement]:
        contours, codes = self._said(generator, self._vectors, self._value)
        heard, tones, seed = self._judge(contours), self._judge.tones, self._seed
        matched, chance = agreement.agreement(codes, heard, tones), agreement.by_chance(codes, heard, tones, seed=seed)
        as_trained, _ = self._said(generator, self._vectors, _TRAINING_VALUE)
        scores = {
            "voiced_share": np.mean(heard != agreement.UNVOICED),
            "adjusted_r2": adjusted_r2(contours, codes),
            "tone_agreement": matched.share,
            "chance": chance.mean(),
            "agreement_p": (1 + np.sum(chance >= matched.share)) / (1 + len(chance)),
            "difference_p": permutation_p(contours, codes, seed=seed),
            "diversity": agreement.diversity(self._natural, contours, seed=seed),
            "agreement_at_one": agreement.agreement(codes, self._judge(as_trained), tones).share,
            "diversity_at_one": agreement.diversity(self._natural, as_trained, seed=seed),
        }
        means = _mean_contours(contours, codes).rename(columns={"label": "code"})
        means.insert(1, "tone", np.array(self._tone_names(matched))[means["code"].to_numpy(int)])
        return {"models": pd.DataFrame([scores]), "contours": means}, matched

    def through_training(
        self, generators: Mapping[int, Generator], last: agreement.Agreement
    ) -> dict[str, pd.DataFrame]:
        """The same measures at each checkpoint, on fewer outputs. A tone is followed under the code it ends with."""
        overall, by_tone = [], []
        for step, generator in generators.items():
            contours, codes = self._said(generator, min(self._vectors, _VECTORS_IN_TRAINING), self._value)
            heard = self._judge(contours)
            share = agreement.agreement(codes, heard, self._judge.tones).share
            variety = agreement.diversity(self._natural, contours, seed=self._seed)
            overall.append((step, np.mean(heard != agreement.UNVOICED), adjusted_r2(contours, codes), share, variety))
            for code, name in enumerate(self._tone_names(last)):
                by_tone.append((step, name, np.mean(heard[codes == code] == last.tone_of_code[code])))
        columns = ["step", "voiced_share", "adjusted_r2", "tone_agreement", "diversity"]
        tones = pd.DataFrame(by_tone, columns=["step", "tone", "share"]).query("tone != 'none'")
        return {"training": pd.DataFrame(overall, columns=columns), "tones": tones}

    def layers(self, generator: Generator) -> dict[str, pd.DataFrame]:
        """The F0 of the last three hidden layers against the output's (section 3.3 of the paper)."""
        inputs, codes = outputs.fixed_inputs(self._vectors, self._codes, value=self._value, seed=self._seed)
        samples, chunks = self._tokens.waveforms.shape[1], list(outputs.layer_signals(generator, inputs))
        signals = [np.concatenate(layer) for layer in zip(*chunks, strict=True)]
        said = self._contours(signals[-1])
        rows, means = [], {"output": _mean_contours(said, codes)}
        for number in range(len(signals) - 1, 0, -1)[:3]:
            contours = self._contours(outputs.as_audio(signals[number - 1], samples))
            rate = self._tokens.rate * signals[number - 1].shape[1] / samples
            rows.append(
                {"layer": f"Conv{number}", "sample_rate": rate, "nyquist": rate / 2} | correlation(contours, said)
            )
            means[f"Conv{number}"] = _mean_contours(contours, codes)
        shapes = pd.concat(means, names=["layer"]).reset_index("layer").rename(columns={"label": "code"})
        return {"layers": pd.DataFrame(rows), "layer_contours": shapes}
