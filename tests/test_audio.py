import av
import numpy as np
import pytest
import soundfile

from support import RATE, in_a_row, noise, voice, write_audio, write_grid
from tonebook import InputError, audio, load_corpus
from tonebook.acoustics.pitch import track
from tonebook.corpus.utterances import utterances


def encode(path, samples, codec, options=None, quality=None):
    with av.open(path, "w", options=options) as media:
        stream = media.add_stream(codec, RATE, layout="mono", options=quality)
        frame = av.AudioFrame.from_ndarray(samples[None], "fltp", "mono")
        frame.rate, frame.pts = RATE, 0
        media.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def pitch_of(samples):
    return round(np.nanmedian(track(samples)[1]))


def test_m4a_keeps_its_pitch_and_its_timing(tmp_path):
    samples = np.concatenate([np.zeros(RATE // 2, np.float32), voice(200, 0.5)])
    found = audio.read(encode(tmp_path / "a.m4a", samples, "aac"))
    assert pitch_of(found) == 200 and np.corrcoef(found[: len(samples)], samples)[0, 1] > 0.95


@pytest.mark.parametrize("subtype", ["PCM_16", "ULAW"])
def test_sphere_files_are_read_as_libsndfile_reads_them(subtype, tmp_path):
    path = write_audio(tmp_path / "ma1.sph", format="NIST", subtype=subtype)
    assert np.array_equal(audio.read(path), soundfile.read(path, dtype="float32")[0])
    assert len(load_corpus(tmp_path).syllables) == 1


def test_an_mp3_with_no_xing_header_is_read_to_its_end(tmp_path):
    samples = np.concatenate([noise(0.5), voice(200, 3) / 100])
    quality = {"flags": "+qscale", "global_quality": "400"}
    path = encode(tmp_path / "a.mp3", samples, "libmp3lame", {"write_xing": "0"}, quality)
    path.write_bytes(path.read_bytes() + b"TAG" + "录音".encode("gbk").ljust(125, b"\0"))
    assert soundfile.info(path).duration < 3.3
    assert audio.survey(path).duration == pytest.approx(3.5, abs=0.15) == len(audio.read(path)) / RATE


def test_ordinary_stereo_is_averaged_and_opposite_channels_are_not(tmp_path):
    sound = voice(150, 0.5)
    same = write_audio(tmp_path / "ma1.wav", np.column_stack([sound, sound / 2]), subtype="FLOAT")
    opposite = write_audio(tmp_path / "ma2.wav", np.column_stack([-0.9 * sound, sound]), subtype="FLOAT")
    assert np.allclose(audio.read(same), 0.75 * sound) and np.array_equal(audio.read(opposite), sound)
    assert load_corpus(tmp_path).skipped[["recording", "reason"]].to_numpy().tolist() == [
        ["ma2", "channels that cancel (kept)"]
    ]


def test_a_channel_reaches_the_samples_and_the_cache_keys(tmp_path):
    write_audio(tmp_path / "ma1.wav", np.column_stack([voice(150, 0.5), voice(220, 0.5)]))
    both, left, right = (load_corpus(tmp_path, channel=channel) for channel in (None, 1, 2))
    assert [pitch_of(utterances(each)[0].samples()) for each in (left, right)] == [150, 220]
    assert len({utterances(each)[0].key for each in (both, left, right)}) == 3
    assert "`channel`" in both.skipped["detail"].item() and left.skipped.empty
    with pytest.raises(InputError, match="no channel 3"):
        load_corpus(tmp_path, channel=3)


@pytest.mark.parametrize(("leak", "recordings"), [(0.2, 2), (0.9, 1)])
def test_speakers_are_read_from_their_own_channels_where_they_have_them(leak, recordings, tmp_path):
    turns = [np.outer(voice(150, 1), [leak, 1]), np.outer(voice(220, 1), [1, leak])]
    write_audio(tmp_path / "a.wav", np.concatenate(turns), subtype="FLOAT")
    write_grid(tmp_path / "a.TextGrid", {"syllables": in_a_row("ma1 ma2", 0, 1), "speaker": in_a_row("an bo", 0, 1)})
    corpus = load_corpus(tmp_path)
    assert len(corpus.recordings) == recordings and corpus.skipped.empty
    for unit in corpus.syllables.itertuples():
        samples = audio.excerpt(audio.read(corpus.recordings.loc[unit.recording, "path"]), (unit.start, unit.end))
        level = 1 if recordings == 2 else (1 + leak) / 2
        assert np.allclose(samples, level * voice({"an": 150, "bo": 220}[unit.speaker], 1), atol=1e-6)
