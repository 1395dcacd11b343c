"""Whole-file voice measures, by Praat's own commands with its standard settings, at the file's own rate."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
import soundfile
from joblib import Parallel, delayed
from parselmouth.praat import call
from scipy.signal import find_peaks

from tonebook.acoustics.pitch import PitchRange
from tonebook.annotations import Skip
from tonebook.audio import SHORTEST
from tonebook.corpus.records import Source
from tonebook.errors import InputError
from tonebook.progress import progress

PRAAT_RANGE = PitchRange(75.0, 600.0)
LONGEST_HOURS = 2
_STATISTICS = {
    "min": ("Get minimum", "Parabolic"),
    "max": ("Get maximum", "Parabolic"),
    "mean": ("Get mean", None),
    "sd": ("Get standard deviation", None),
}
MEASURES = (
    *(f"pitch_{name}_hz" for name in _STATISTICS),
    *(f"intensity_{name}_db" for name in _STATISTICS),
    "jitter_percent", "shimmer_percent", "hnr_db", "syllables_per_second",
)  # fmt: skip
_PERIODS = (0.0001, 0.02, 1.3)  # Shortest, longest, and the largest ratio between neighbours.
_INTENSITY_FLOOR = 100.0
_DIP, _QUIETEST = 2.0, 25.0  # Decibels between syllables, and below the loudest (de Jong and Wempe's method).


def _syllable_nuclei(sound: parselmouth.Sound, pitch: parselmouth.Pitch) -> int:
    """Voiced peaks of intensity."""
    intensity = sound.to_intensity(60.0, 0.01)
    level = np.pad(intensity.values[0], 1, constant_values=-300)
    peaks = find_peaks(level, height=np.quantile(level, 0.99) - _QUIETEST, prominence=_DIP)[0] - 1
    return sum(pitch.get_value_at_time(time) > 0 for time in intensity.xs()[peaks])


def measure_sound(sound: parselmouth.Sound, pitch_range: PitchRange = PRAAT_RANGE) -> dict[str, float]:
    """Every one of `MEASURES`. What cannot be measured, for want of sound or of voicing, is NaN."""
    found = dict.fromkeys(MEASURES, np.nan)
    if not sound.values.any() or sound.duration < max(SHORTEST, 6.5 / min(pitch_range.floor, 60)):
        return found
    pitch, intensity = call(sound, "To Pitch", 0, *pitch_range), call(sound, "To Intensity", _INTENSITY_FLOOR, 0, "yes")
    for name, (command, interpolation) in _STATISTICS.items():
        options = [interpolation] if interpolation else []
        found[f"pitch_{name}_hz"] = call(pitch, command, 0, 0, "Hertz", *options)
        found[f"intensity_{name}_db"] = call(intensity, command, 0, 0, *(["energy"] if name == "mean" else options))
    if pitch.count_voiced_frames():
        pulses = call(sound, "To PointProcess (periodic, cc)", *pitch_range)
        found["jitter_percent"] = 100 * call(pulses, "Get jitter (local)", 0, 0, *_PERIODS)
        found["shimmer_percent"] = 100 * call([sound, pulses], "Get shimmer (local)", 0, 0, *_PERIODS, 1.6)
        found["hnr_db"] = call(call(sound, "To Harmonicity (cc)", 0.01, pitch_range.floor, 0.1, 1.0), "Get mean", 0, 0)
        found["syllables_per_second"] = _syllable_nuclei(sound, pitch) / sound.duration
    return found


def _measure_file(path: Path, pitch_range: PitchRange) -> dict[str, float] | str:
    try:
        if soundfile.info(path).duration > LONGEST_HOURS * 3600:
            return f"{path} is damaged or longer than {LONGEST_HOURS} hours. Export it again, in shorter parts."
        samples, rate = soundfile.read(path, dtype="float32", always_2d=True)
    except soundfile.LibsndfileError:
        return f"{path} cannot be read as audio. Export it again as WAV or FLAC, or remove it."
    if not len(samples) or not np.isfinite(samples).all():
        return f"{path} holds no samples, or some that are not numbers. Export it again, or remove it."
    sound = parselmouth.Sound(samples.mean(axis=1, dtype=float), sampling_frequency=rate)
    return {"duration_s": sound.duration} | measure_sound(sound, pitch_range)


def measure_files(sources: Sequence[Source], pitch_range: PitchRange = PRAAT_RANGE) -> tuple[pd.DataFrame, list[Skip]]:
    """One row for each readable file, and the files that are not."""
    if pitch_range.ceiling <= pitch_range.floor:
        raise InputError(
            f"The pitch ceiling, {pitch_range.ceiling:g} Hz, must lie above the floor, {pitch_range.floor:g} Hz."
        )
    jobs = (delayed(_measure_file)(source.path, pitch_range) for source in sources)
    results = Parallel(-1 if len(sources) > 8 else 1, return_as="generator")(jobs)
    rows, skipped = [], []
    for source, result in zip(sources, progress(results, "Measuring", total=len(sources)), strict=True):
        if isinstance(result, str):
            skipped.append(Skip(source.recording, "unusable audio", result))
        else:
            words = len(source.text.split()) / result["duration_s"] if source.text else np.nan
            rows.append(
                {"recording": source.recording, "speaker": source.speaker} | result | {"words_per_second": words}
            )
    if not rows:
        raise InputError(f"No recording can be read. {' '.join(skip.detail for skip in skipped[:3])}")
    return pd.DataFrame(rows), skipped
