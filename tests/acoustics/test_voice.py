import numpy as np
import parselmouth
import pytest
from parselmouth.praat import run
from scipy import signal

from support import RATE, noise, voice, write_audio
from tonebook import audio, load_corpus, load_recordings, measure_voices, spectrogram, track_formants
from tonebook.acoustics.voice import MEASURES

PRAAT_SCRIPT = """
sound = selected ("Sound")
To Pitch: 0, 75, 600
pitch_min_hz = Get minimum: 0, 0, "Hertz", "Parabolic"
pitch_max_hz = Get maximum: 0, 0, "Hertz", "Parabolic"
pitch_mean_hz = Get mean: 0, 0, "Hertz"
pitch_sd_hz = Get standard deviation: 0, 0, "Hertz"
selectObject: sound
To Intensity: 100, 0, "yes"
intensity_min_db = Get minimum: 0, 0, "Parabolic"
intensity_max_db = Get maximum: 0, 0, "Parabolic"
intensity_mean_db = Get mean: 0, 0, "energy"
intensity_sd_db = Get standard deviation: 0, 0
selectObject: sound
To Harmonicity (cc): 0.01, 75, 0.1, 1
hnr_db = Get mean: 0, 0
selectObject: sound
To PointProcess (periodic, cc): 75, 600
jitter = Get jitter (local): 0, 0, 0.0001, 0.02, 1.3
plusObject: sound
shimmer = Get shimmer (local): 0, 0, 0.0001, 0.02, 1.3, 1.6
jitter_percent = 100 * jitter
shimmer_percent = 100 * shimmer
"""


def measured(folder):
    table = measure_voices(load_recordings(folder))
    return table.set_index("recording"), table.attrs["skipped"]


def test_measures_equal_a_praat_script_on_real_speech(tmp_path):
    path = write_audio(tmp_path / "a.wav", audio.read(load_recordings("sample-english").sources[0].path), 22050)
    _, expected = run(parselmouth.Sound(str(path)), PRAAT_SCRIPT, return_variables=True)
    ours = measured(tmp_path)[0].loc["a"]
    assert ours[list(MEASURES[:-1])].tolist() == pytest.approx([expected[name] for name in MEASURES[:-1]])


def test_signals_of_known_pitch_noise_and_unsteadiness(tmp_path):
    write_audio(tmp_path / "glide.wav", voice([100, 200], 2))
    write_audio(tmp_path / "noisy.wav", voice(150, 2) + noise(2, level=voice(150, 2).std() / 10))
    periods = 1 / 125 * (1 + np.random.default_rng(0).normal(0, 0.01, 250))
    ring = np.exp(-np.arange(300) / 40) * np.sin(np.arange(300) * 2 * np.pi * 700 / 44100) / 2
    pulses = np.bincount(np.rint(np.cumsum(periods) * 44100).astype(int))
    write_audio(tmp_path / "jittery.wav", np.convolve(pulses, ring), 44100)
    table, _ = measured(tmp_path)
    assert table.loc["glide", list(MEASURES[:4])].tolist() == pytest.approx([101, 199, 150, 28.4], abs=1)
    assert table.loc["noisy", "hnr_db"] == pytest.approx(20, abs=1)
    assert table.loc["jittery", "jitter_percent"] == pytest.approx(100 * 125 * np.abs(np.diff(periods)).mean(), rel=0.1)


def test_silence_and_noise_give_missing_values(tmp_path):
    for name, samples in {"silent": np.zeros(RATE), "hiss": noise(1), "brief": voice(150, 0.02)}.items():
        write_audio(tmp_path / f"{name}.wav", samples)
    (tmp_path / "broken.wav").write_text("no")
    table, (skip,) = measured(tmp_path)
    assert table[["pitch_mean_hz", "jitter_percent", "hnr_db"]].isna().all(axis=None) and len(table) == 3
    assert table["intensity_mean_db"].notna().to_dict() == {"brief": False, "hiss": True, "silent": False}
    assert skip.recording == "broken"


def test_the_speaking_rate_is_near_the_count_of_aligned_syllables():
    table = measure_voices(load_recordings("sample-english", pattern="agent-{prompt}"))
    aligned = len(load_corpus("sample-english", pattern="agent-{prompt}").syllables)
    assert (table["syllables_per_second"] * table["duration_s"]).sum() == pytest.approx(aligned, rel=0.2)


def test_a_vowels_harmonics_and_formants_are_where_they_were_put():
    vowel, resonances = (np.arange(RATE) % 128 == 0).astype(float), [700, 1300, 2500, 3500, 4500]
    for frequency in resonances:
        vowel = signal.lfilter([1], np.poly(0.98 * np.exp(np.array([2j, -2j]) * np.pi * frequency / RATE)), vowel)
    vowel = signal.lfilter([1], [1, -0.98], vowel)
    spectrum = spectrogram(vowel, window=0.04).asof(0.5).loc[60:1000]
    assert spectrum.index[signal.find_peaks(spectrum, prominence=10)[0]].tolist() == list(range(125, 1000, 125))
    assert track_formants(vowel, [0.5], ceiling=5000).iloc[0].tolist() == pytest.approx(resonances[:3], rel=0.08)
