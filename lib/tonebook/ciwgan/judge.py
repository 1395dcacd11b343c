"""Track the F0 of clips (section 3.2 of the paper), and name the tone of each."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import parselmouth
import soxr
from scipy import ndimage
from sklearn.cluster import KMeans
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import KFold

from tonebook.acoustics.pitch import STEP, WIDE_RANGE, PitchRange, fitted_range, semitones
from tonebook.ciwgan.agreement import UNVOICED, cluster_agreement
from tonebook.ciwgan.dummies import dummies
from tonebook.ciwgan.gam import adjusted_r2
from tonebook.ciwgan.pitch_classes import PitchClasses
from tonebook.ciwgan.scores import AGREEMENTS, score_codes
from tonebook.ciwgan.tone_namer import ToneNamer
from tonebook.ciwgan.waveforms import Waveforms
from tonebook.corpus.f0_tracks import contour_values
from tonebook.errors import InputError

POINTS = 50
_GATE = 10 ** (-30 / 20)  # Of full scale.
_LOWEST_RATE = 4000  # Praat needs several samples to a period.


def _contour(waveform: np.ndarray, rate: int, pitch_range: PitchRange) -> np.ndarray:
    if rate < _LOWEST_RATE:
        waveform, rate = soxr.resample(waveform, rate, _LOWEST_RATE), _LOWEST_RATE
    pitch = parselmouth.Sound(waveform.astype(float), rate).to_pitch(STEP, *pitch_range)
    times, f0 = pitch.xs(), pitch.selected_array["frequency"]
    peaks = ndimage.maximum_filter1d(np.abs(waveform), round(2 * STEP * rate))[(times * rate).astype(int)]
    kept = (f0 >= pitch_range.floor) & (f0 <= pitch_range.ceiling) & (peaks > _GATE)
    if kept.sum() < 2:
        return np.full(POINTS, np.nan)
    return np.interp(np.linspace(times[kept][0], times[kept][-1], POINTS), times[kept], f0[kept])


def _tracked(clips: Waveforms, pitch_range: PitchRange) -> pd.DataFrame:
    contours = pd.DataFrame(np.array([_contour(each, clips.sample_rate, pitch_range) for each in clips.waveforms]))
    return clips.table.reset_index(drop=True).assign(model=clips.voice).join(contours.add_prefix("f0_"))


def _fitted_range(clips: Waveforms) -> PitchRange:
    """One that holds each speaker's own. Those with too few clips have no say, unless there are no others."""
    wide, speakers = contour_values(_tracked(clips, WIDE_RANGE)).to_numpy(), clips.speakers
    ranges = [fitted_range(wide[speakers == each]) for each in set(speakers) - {-1} or {-1}]
    floors, ceilings = zip(*ranges, strict=True)
    return PitchRange(min(floors), min(max(ceilings), clips.sample_rate / 2))


class ToneJudge:
    """A classifier of F0 contours, fitted to natural clips. Only here do tone labels enter.

    It hears a tone only if the contour's shape alone says the same, and some natural token of that tone lies near.
    Otherwise it refuses the clip. `natural` holds the labelled natural contours.

    :param clips: one voice from `cut_waveforms`.
    :param estimator: any scikit-learn classifier, by default a random forest. One copy gets a contour in
        semitones, and its shape. Another gets only the shape.
    :param f0_range: floor and ceiling in hertz. By default, fitted to the natural speakers.
    :param seed: for the default forest, the folds, the controls and the clusterings.

    >>> hums = np.sin(np.linspace([0.4, 0.8] * 10, [0.8, 0.4] * 10, 1024).cumsum(axis=0).T)
    >>> clips = tonebook.Waveforms(hums, pd.DataFrame({"speaker": "mei", "tone": ["rise", "fall"] * 10}), 1600)
    >>> tonebook.ToneJudge(clips).label(clips)["tone"][:2].tolist()
    ['rise', 'fall']
    """

    def __init__(
        self, clips: Waveforms, *, estimator: Any = None, f0_range: Sequence[float] = (), seed: int = 0
    ) -> None:
        self._clips, self._seed = clips, seed
        self.pitch_range = PitchRange(*f0_range) if len(f0_range) else _fitted_range(clips)
        self.natural = _tracked(clips, self.pitch_range).dropna(subset="tone")
        voiced = self.natural.dropna(subset="f0_0")
        if voiced["tone"].nunique() < 2:
            raise InputError(
                f"Model {clips.voice!r} has fewer than two tones to be measured against, with F0 inside the pitch "
                "range. Check `language`, `tier` and `f0_range`."
            )
        self._given = RandomForestClassifier(random_state=seed) if estimator is None else estimator
        self._voiced, self._namer = voiced, ToneNamer(voiced, self._given)
        self.estimator = self._namer.whole

    @cached_property
    def _unseen(self) -> pd.DataFrame:
        """What each natural clip is called by a judge that was fitted without it."""
        voiced, folds = self._voiced, KFold(min(5, len(self._voiced)), shuffle=True, random_state=self._seed)
        named = (ToneNamer(voiced.iloc[fit], self._given).name(voiced.iloc[rest]) for fit, rest in folds.split(voiced))
        return pd.concat(named).reindex(self.natural.index)

    @property
    def accuracy(self) -> float:
        """The share of unseen natural clips whose likeliest tone is the right one, in five folds."""
        return float(np.mean(self._unseen["likeliest_tone"] == self.natural["tone"]))

    def label(self, clips: Waveforms) -> pd.DataFrame:
        """Track F0 wherever a clip is louder than -30 dB of full scale, and name its tone.

        :param clips: as a rule from `generate`.
        :returns: their table, with `f0_0` to `f0_49` in hertz over the voiced span, the `likeliest_tone`, the
            `shape_tone` named without the height, and the `tone` heard, which is missing where the judge refuses
            the clip. A clip with under two voiced frames has none of these.
        """
        tokens = _tracked(clips, self.pitch_range)
        return tokens.assign(**self._namer.name(tokens))

    def controls(self) -> pd.DataFrame:
        """Try the measure on sounds that should fail it, and on speech that should pass.

        :returns: a row for each `control`: `flat` sine waves at several heights, `straight` glides along each tone,
            bands of `noise`, and `natural` clips that the judge has not seen, with their tone as the code. The
            columns are the three agreements of `score_codes`, `adjusted_r2` and `tones_in_means`.
        """
        sounds = dummies(self._voiced, self._clips, seed=self._seed)
        heard = {name: self.label(each) for name, each in sounds.items()}
        unseen = self.natural.assign(code=pd.factorize(self.natural["tone"])[0], **self._unseen)
        heard["natural"] = pd.concat([unseen, unseen])  # Only the second half is scored.
        measures = [*AGREEMENTS, "adjusted_r2", "tones_in_means"]
        scores = {name: score_codes(each, self.natural, measures=measures) for name, each in heard.items()}
        return (
            pd.concat(scores, names=["control"])
            .reset_index("control")[["model", "control", *measures]]
            .reset_index(drop=True)
        )

    def baselines(self, *, codes: int = 4) -> pd.DataFrame:
        """What natural speech scores, with no generator.

        :param codes: how many clusters.
        :returns: one row: sizes, `adjusted_r2`, `judge_accuracy`, and the tone agreement of k-means on F0
            (`kmeans_agreement`) and of the clusters that the recipe "pitch" is given (`pitch_q_agreement`).
        """
        clips, natural, seed = self._clips, self.natural, self._seed
        contours, tones = contour_values(natural).to_numpy(), pd.factorize(natural["tone"], sort=True)[0]
        voiced, plain = ~np.isnan(contours[:, 0]), np.full(len(natural), UNVOICED)
        plain[voiced] = KMeans(codes, n_init=10, random_state=seed).fit_predict(semitones(contours[voiced]))
        given, kept = np.nan, clips.speakers[natural.index] >= 0
        if kept.sum() >= codes:
            classes = PitchClasses(clips, classes=codes, seed=seed).of_real.numpy()[natural.index]
            given = cluster_agreement(classes[kept], tones[kept], seed=seed)
        facts = {
            "model": clips.voice,
            "tokens": len(clips.table),
            "speakers": clips.table["speaker"].nunique(),
            "without_tone": len(clips.table) - len(natural),
            "cut_short": int(np.sum(clips.table.get("cut_short", 0))),
            "sample_rate": clips.sample_rate,
            "pitch_floor": self.pitch_range.floor,
            "pitch_ceiling": self.pitch_range.ceiling,
            "voiced_share": voiced.mean(),
            "adjusted_r2": adjusted_r2(contours, tones),
            "judge_accuracy": self.accuracy,
            "kmeans_agreement": cluster_agreement(plain, tones, seed=seed),
            "pitch_q_agreement": given,
        }
        return pd.DataFrame([facts])
