"""Measures of a voice, by Praat's own commands. Whole files get its standard settings, at their own rate."""

from pathlib import Path

import numpy as np
import pandas as pd
import parselmouth
from joblib import Parallel, delayed
from parselmouth.praat import call
from scipy.signal import find_peaks

from tonebook import audio
from tonebook.acoustics.pitch import PitchRange, track, without_rumble
from tonebook.annotations import Skip
from tonebook.corpus.overview import report_skipped
from tonebook.corpus.recordings import Recordings
from tonebook.errors import InputError
from tonebook.progress import progress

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


def _checked_range(floor: float, ceiling: float) -> PitchRange:
    if not 0 < floor < ceiling:
        raise InputError(
            f"The pitch ceiling, {ceiling:g} Hz, must lie above the floor, {floor:g} Hz, and that above 0."
        )
    return PitchRange(floor, ceiling)


def track_pitch(samples: np.ndarray, *, floor: float = 60, ceiling: float = 650) -> pd.DataFrame:
    """F0 every 10 ms, by Praat's autocorrelation method, once the rumble near the floor is filtered out.

    :param samples: at 16 kHz.
    :param floor: the lowest F0 to look for, in hertz.
    :param ceiling: the highest.
    :returns: `time` in seconds and `f0` in hertz, which is NaN where there is no voicing.

    >>> round(tonebook.track_pitch(np.sin(2 * np.pi * 200 * np.arange(8000) / 16000))["f0"].median())
    200
    """
    limits = _checked_range(floor, ceiling)
    times, f0 = track(without_rumble(samples, limits), limits)
    return pd.DataFrame({"time": times, "f0": f0})


def _syllable_nuclei(sound: parselmouth.Sound, pitch: parselmouth.Pitch) -> int:
    """Voiced peaks of intensity."""
    intensity = sound.to_intensity(60.0, 0.01)
    level = np.pad(intensity.values[0], 1, constant_values=-300)
    peaks = find_peaks(level, height=np.quantile(level, 0.99) - _QUIETEST, prominence=_DIP)[0] - 1
    return sum(pitch.get_value_at_time(time) > 0 for time in intensity.xs()[peaks])


def _measure_sound(sound: parselmouth.Sound, pitch_range: PitchRange) -> dict[str, float]:
    """Every one of `MEASURES`. What cannot be measured, for want of sound or of voicing, is NaN."""
    found = dict.fromkeys(MEASURES, np.nan)
    if not sound.values.any() or sound.duration < max(audio.SHORTEST, 6.5 / min(pitch_range.floor, 60)):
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


def _measure_file(path: Path, seconds: float, pitch_range: PitchRange) -> dict[str, float] | str:
    if seconds > LONGEST_HOURS * 3600:
        return f"{path} is damaged or longer than {LONGEST_HOURS} hours. Export it again, in shorter parts."
    try:
        samples = audio.read(path, rate := audio.rate_of(path))
    except InputError as error:
        return str(error)
    if not len(samples):
        return f"{path} holds no samples. Export it again, or remove it."
    sound = parselmouth.Sound(samples.astype(float), sampling_frequency=rate)
    return {"duration_s": sound.duration} | _measure_sound(sound, pitch_range)


def measure_voices(recordings: Recordings, *, floor: float = 75, ceiling: float = 600) -> pd.DataFrame:
    """Pitch, intensity, jitter, shimmer, harmonics-to-noise ratio and speaking rate of each file, by Praat.

    :param recordings: from `load_recordings`.
    :param floor: the lowest F0 to look for, in hertz.
    :param ceiling: the highest. Both defaults are Praat's.
    :returns: a row for each readable file, with the unit in each column's name. What silence or a lack of voicing
        leaves undefined is NaN. `attrs["skipped"]` lists the other files, and all that was reported on loading.

    >>> import soundfile
    >>> soundfile.write("hum.wav", 0.5 * np.sin(2 * np.pi * 200 * np.arange(8000) / 16000), 16000)
    >>> tonebook.measure_voices(tonebook.load_recordings("hum.wav"))[["recording", "pitch_mean_hz"]].round()
      recording  pitch_mean_hz
    0       hum          200.0
    """
    sources, limits, rows, skipped = recordings.sources, _checked_range(floor, ceiling), [], []
    jobs = (delayed(_measure_file)(each.path, recordings.seconds[each.recording], limits) for each in sources)
    results = Parallel(-1 if len(sources) > 8 else 1, return_as="generator")(jobs)
    for source, result in zip(sources, progress(results, "Measuring", total=len(sources)), strict=True):
        if isinstance(result, str):
            skipped.append(Skip(source.recording, "unusable audio", result))
        else:
            words = len(source.text.split()) / result["duration_s"] if source.text else np.nan
            rows.append({"recording": source.recording} | result | {"words_per_second": words})
    if not rows:
        raise InputError(f"No recording can be read. {' '.join(skip.detail for skip in skipped[:3])}")
    report_skipped(recordings.name, skipped)
    measures = recordings.facts.merge(pd.DataFrame(rows), on="recording", suffixes=("_given", ""))
    measures.attrs["skipped"] = recordings.skipped + skipped
    return measures
