import errno
import json
import shutil
from dataclasses import replace
from unittest.mock import Mock

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file, save_file

import tonebook
from support import ARCHITECTURES, RATE, in_a_row, noise, save_tiny_model, voice, write_recording
from tonebook import InputError, audio
from tonebook.networks import speech as networks
from tonebook.networks.architectures import speech_checkpoint
from tonebook.networks.devices import precision_that_runs

FIRST_CENTRES = {"whisper": 0, "wav2vec2-bert": 0.0175}
HAS_BFLOAT16 = precision_that_runs("bfloat16", torch.device("cpu")) == "bfloat16"
needs_bfloat16 = pytest.mark.skipif(not HAS_BFLOAT16, reason="needs a processor with bfloat16")


@pytest.fixture
def corpus(tmp_path):
    for seed, seconds in enumerate([0.9, 2.01, 4.7]):
        samples = voice([120, 260], seconds) + noise(seconds, seed) + 0.05
        write_recording(tmp_path / "speech" / f"take{seed}", {"syllables": in_a_row("ma1 ba2 da3", 0.1, 0.25)}, samples)
    return tonebook.load_corpus(tmp_path / "speech")


def stock_states(model, samples, *, raw=False):
    network = transformers.AutoModel.from_pretrained(model).eval()
    inputs = transformers.AutoFeatureExtractor.from_pretrained(model)(samples, sampling_rate=RATE, return_tensors="pt")
    with torch.no_grad():
        if "attention_mask" in inputs and "input_features" in inputs:  # w2v-BERT, which may pad by a frame.
            states = torch.cat(network(**inputs, output_hidden_states=True).hidden_states)
            return states[:, inputs.attention_mask[0].bool()].numpy()
        if "input_features" in inputs:
            return torch.cat(network.encoder(inputs.input_features, output_hidden_states=True).hidden_states).numpy()
        values = torch.tensor(samples)[None] if raw else inputs.input_values
        return torch.cat(network(values, output_hidden_states=True).hidden_states).numpy()


def worst_error_against_stock(corpus, model, first_centre, **options):
    states, errors = np.asarray(tonebook.encode(corpus, model, **options)), []
    for name, units in corpus.syllables.groupby("recording"):
        stock = stock_states(model, audio.read(corpus.recordings.loc[name, "path"]))
        centres = first_centre + 0.02 * np.arange(stock.shape[1])
        inside = [(centres > unit.start - 1e-9) & (centres < unit.end - 1e-9) for unit in units.itertuples()]
        expected = np.array([stock[:, frames].mean(axis=1) for frames in inside])
        errors += list(
            np.linalg.norm(states[units.index] - expected, axis=(0, 2)) / np.linalg.norm(expected, axis=(0, 2))
        )
    return max(errors)


@pytest.mark.parametrize("name", ARCHITECTURES)
def test_features_equal_the_stock_models_on_each_utterance_alone(name, corpus, tiny_models):
    assert worst_error_against_stock(corpus, tiny_models[name], FIRST_CENTRES.get(name, 0.0125)) < 1e-4


@needs_bfloat16
@pytest.mark.parametrize("name", ARCHITECTURES)
def test_bfloat16_is_near_the_stock_models_float32(name, corpus, tiny_models):
    error = worst_error_against_stock(corpus, tiny_models[name], FIRST_CENTRES.get(name, 0.0125), precision="bfloat16")
    assert 1e-4 < error < 0.03


@needs_bfloat16
def test_bfloat16_survives_the_large_scores_of_a_real_last_block():
    sample = tonebook.load_corpus("sample-english")
    first = replace(sample, syllables=sample.syllables.head(8))
    assert worst_error_against_stock(first, "facebook/wav2vec2-base-960h", 0.0125, precision="bfloat16") < 0.06


def test_the_precision_that_ran_names_the_features(corpus, tiny_models, monkeypatch):
    def encoded(precision, *, in_hardware):
        monkeypatch.setattr("tonebook.networks.devices._has_bfloat16", lambda _: in_hardware)
        return tonebook.encode(corpus, tiny_models["hubert"], precision=precision)

    exact, lacking = encoded("float32", in_hardware=True), encoded("bfloat16", in_hardware=False)
    assert lacking.origin["precision"] == "float32" and np.array_equal(exact, lacking)
    if HAS_BFLOAT16:
        rounded = encoded("bfloat16", in_hardware=True)
        assert rounded.origin["precision"] == "bfloat16" and not np.array_equal(exact, rounded)
    with pytest.raises(InputError, match="no precision 'bf16'"):
        encoded("bf16", in_hardware=True)


@pytest.mark.parametrize("name", ["wav2vec2", "whisper"])
def test_trimmed_is_the_recording_cut_to_a_fifth_of_a_second_beyond_its_units(name, tiny_models, tmp_path):
    samples = noise(3)
    whole = write_recording(tmp_path / "whole/a", {"syllables": [(1.2, 1.5, "a1"), (1.5, 1.8, "a2")]}, samples)
    cut = write_recording(tmp_path / "cut/a", {"syllables": [(0.2, 0.5, "a1"), (0.5, 0.8, "a2")]}, samples[RATE:-RATE])
    found = tonebook.encode(tonebook.load_corpus(whole), tiny_models[name], encoding="trimmed")
    expected = tonebook.encode(tonebook.load_corpus(cut), tiny_models[name], encoding="unpadded")
    assert len(found) == 2
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_unpadded_whisper_is_a_stock_one_with_just_enough_positions(tiny_models, tmp_path):
    folder, samples = tiny_models["whisper"], noise(1.013)
    corpus = tonebook.load_corpus(write_recording(tmp_path / "a", {"syllables": [(0.9, 1.013, "a1")]}, samples))
    encoder = transformers.AutoModel.from_pretrained(folder).encoder
    encoder.config.max_source_positions = 51
    encoder.embed_positions = torch.nn.Embedding.from_pretrained(encoder.embed_positions.weight[:51])
    extractor = transformers.AutoFeatureExtractor.from_pretrained(folder)
    mel = extractor(samples, sampling_rate=RATE, max_length=51 * 320, return_tensors="pt").input_features
    stock = torch.cat(encoder(mel, output_hidden_states=True).hidden_states)[:, 45:].mean(dim=1).detach()
    np.testing.assert_allclose(tonebook.encode(corpus, folder, encoding="unpadded")[0], stock, atol=1e-5)
    assert not np.allclose(tonebook.encode(corpus, folder)[0], stock, atol=1e-5)


@pytest.mark.parametrize(("model", "centre"), [("facebook/wav2vec2-base-960h", 0.0125), ("openai/whisper-tiny", 0)])
def test_real_models_on_real_speech_equal_stock(model, centre):
    sample = tonebook.load_corpus("sample-mandarin")
    assert worst_error_against_stock(replace(sample, syllables=sample.syllables.head(24)), model, centre) < 1e-4


def test_published_encoding_is_raw_and_proportional(corpus, tiny_models):
    samples = audio.read(corpus.recordings["path"].iloc[0])
    stock = stock_states(tiny_models["wav2vec2"], samples, raw=True)
    first, last = np.ceil(np.array([0.1, 0.35]) / 0.9 * stock.shape[1]).astype(int)
    states = tonebook.encode(corpus, tiny_models["wav2vec2"], encoding="published")
    np.testing.assert_allclose(states[0], stock[:, first:last].mean(axis=1), atol=1e-4)


@pytest.mark.parametrize("name", ["wav2vec2-layer-norm", "whisper"])
@pytest.mark.parametrize(("seconds", "event"), [(3, 23), (70, 655)])
def test_a_planted_event_lands_in_its_syllable(name, seconds, event, tmp_path, tiny_models):
    background = voice(200, seconds)
    planted = background.copy()
    planted[(event + 1) * 1600 + 320 : (event + 2) * 1600 - 320] = noise(0.06)
    tiers = {"syllables": in_a_row(["ma1"] * (seconds * 10 - 2))}
    with_event, without = (
        tonebook.encode(tonebook.load_corpus(write_recording(tmp_path / kind / "a", tiers, samples)), tiny_models[name])
        for kind, samples in [("planted", planted), ("plain", background)]
    )
    assert np.linalg.norm(with_event[:, 0] - without[:, 0], axis=1).argmax() == event


def test_a_syllable_between_frames_takes_the_nearest(tmp_path, tiny_models):
    tiers = {"syllables": [(0.5, 0.52, "a1"), (1.014, 1.018, "a2"), (1.995, 2, "a3")]}
    corpus = tonebook.load_corpus(write_recording(tmp_path / "a", tiers, noise(2)))
    stock = stock_states(tiny_models["hubert"], noise(2))
    np.testing.assert_allclose(tonebook.encode(corpus, tiny_models["hubert"])[:, 1], stock[1, [25, 50, -1]], atol=1e-4)


def test_the_untrained_twin_depends_on_its_seed_alone(corpus, tiny_models, tmp_path):
    other_weights = save_tiny_model("wav2vec2", tmp_path / "other", seed=5)
    first, same, other = (
        np.asarray(tonebook.encode(corpus, model, untrained=True, seed=seed))
        for model, seed in [(tiny_models["wav2vec2"], 0), (other_weights, 0), (other_weights, 1)]
    )
    assert np.array_equal(first, same) and not np.allclose(first, other)
    assert not np.allclose(first, tonebook.encode(corpus, tiny_models["wav2vec2"]))


def test_the_cache_follows_content_and_not_names(corpus, tmp_path, cache, monkeypatch):
    passes, original = [], networks.SpeechNetwork.hidden_states
    monkeypatch.setattr(networks.SpeechNetwork, "hidden_states", lambda *a: passes.append(1) or original(*a))

    def encodes(folder, model, **options):
        passes.clear()
        tonebook.encode(tonebook.load_corpus(folder, **options), model)
        return bool(passes)

    model, speech = save_tiny_model("hubert", tmp_path / "model"), tmp_path / "speech"
    assert encodes(speech, model)
    assert not encodes(shutil.copytree(speech, tmp_path / "moved"), shutil.copytree(model, tmp_path / "renamed"))
    assert not encodes(speech, model, tone_map={"1": "2"})
    assert encodes(speech, save_tiny_model("hubert", model, seed=1))
    transformers.Wav2Vec2FeatureExtractor(do_normalize=True).save_pretrained(model)
    assert encodes(speech, model)
    write_recording(speech / "take1", {"syllables": in_a_row("ma1 ba2 da3", 0.1, 0.25)}, noise(2, seed=9))
    assert encodes(speech, model)
    write_recording(speech / "take1", {"syllables": in_a_row("ma1 ba2 da3", 0.2, 0.25)}, noise(2, seed=9))
    assert encodes(speech, model)
    monkeypatch.setattr("tonebook.encoders.speech.code_digest", lambda *_: "edited")
    assert encodes(speech, model)


def test_audio_changed_after_loading_is_refused(corpus, tmp_path, tiny_models, cache):
    write_recording(tmp_path / "speech" / "take1", {"syllables": in_a_row("ma1")}, noise(2, seed=4))
    with pytest.raises(InputError, match="take1.wav has changed"):
        tonebook.encode(corpus, tiny_models["hubert"])


@pytest.mark.parametrize("name", ["wav2vec2", "whisper"])
def test_missing_encoder_weights_are_refused(name, corpus, tiny_models, tmp_path):
    folder = shutil.copytree(tiny_models[name], tmp_path / "broken")
    weights = load_file(folder / "model.safetensors")
    save_file({k: v for k, v in weights.items() if "encoder.layers.1" not in k}, folder / "model.safetensors")
    with pytest.raises(InputError, match=r"broken.*missing \d+ weights.*encoder\.layers\.1"):
        tonebook.encode(corpus, folder)


@pytest.mark.parametrize(
    ("file", "message"),
    [
        ("model.safetensors", "cannot be loaded"),
        ("config.json", "config.json"),
        ("preprocessor_config.json", "prepared"),
    ],
)
def test_a_damaged_model_is_named(file, message, corpus, tiny_models, tmp_path):
    folder = shutil.copytree(tiny_models["wavlm"], tmp_path / "damaged")
    (folder / file).write_bytes(b"cut short")
    with pytest.raises(InputError, match=f"damaged.*{message}"):
        tonebook.encode(corpus, folder)


@pytest.mark.parametrize("untrained", [False, True])
@pytest.mark.parametrize("setting", [{"hidden_size": "wide"}, {"conv_stride": [5, 2]}])
def test_a_config_that_transformers_rejects_is_named(setting, untrained, corpus, tiny_models, tmp_path):
    folder = shutil.copytree(tiny_models["wav2vec2"], tmp_path / "odd")
    (folder / "config.json").write_text(json.dumps(json.loads((folder / "config.json").read_text()) | setting))
    with pytest.raises(InputError, match=f"odd.*config.json.*{next(iter(setting))}"):
        tonebook.encode(corpus, folder, untrained=untrained)


def ctc_model(folder, **changes):
    transformers.Wav2Vec2ForCTC(
        transformers.AutoConfig.from_pretrained(save_tiny_model("wav2vec2", folder, **changes))
    ).save_pretrained(folder)
    return folder


def test_a_ctc_head_is_refused_without_the_layers_before_it(corpus, tmp_path):
    weights = ctc_model(tmp_path / "deep") / "model.safetensors"
    save_file(load_file(weights) | {"project_q.bias": torch.ones(4)}, weights)  # Left over from pre-training.
    networks.ctc_network(speech_checkpoint(weights.parent))
    save_file(load_file(weights) | {"feature_transform.linear1.weight": torch.eye(32)}, weights)
    with pytest.raises(InputError, match="deep.*feature_transform.linear1"):
        networks.ctc_network(speech_checkpoint(weights.parent))
    assert tonebook.encode(corpus, weights.parent).shape == (9, 3, 32)


@pytest.mark.parametrize(("precision", "tolerance"), [("float32", 1e-5), ("bfloat16", 0.02)])
@pytest.mark.parametrize("changes", [{}, {"add_adapter": True}, {"feat_extract_norm": "layer"}])
def test_logits_are_the_stock_models_on_each_utterance_alone(changes, precision, tolerance, tmp_path):
    folder, sounds = ctc_model(tmp_path, **changes), [noise(0.4), noise(1, seed=1)]
    stock, extractor = transformers.Wav2Vec2ForCTC.from_pretrained(folder), transformers.Wav2Vec2FeatureExtractor()
    for samples, found in zip(
        sounds, networks.ctc_network(speech_checkpoint(folder), precision).logits(sounds), strict=True
    ):
        expected = stock(**extractor(samples, sampling_rate=RATE, return_tensors="pt")).logits[0].detach()
        assert found.dtype == torch.float32 and (found - expected).norm() < tolerance * expected.norm()


def test_logits_behind_an_adapter_span_the_recording(tmp_path):
    network = networks.ctc_network(speech_checkpoint(ctc_model(tmp_path, add_adapter=True)))
    frames = network.outputs(noise(2), hidden_states=False).logits.shape[1]
    assert network.frame_times(frames)[-1] == pytest.approx(2, abs=0.16)


def test_a_full_disk_is_not_blamed_on_the_models_name(corpus, monkeypatch):
    monkeypatch.setattr("huggingface_hub.snapshot_download", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    with pytest.raises(InputError, match="cache at .*No space left.*HF_HOME"):
        tonebook.encode(corpus, "somebody/something")


def test_an_unreachable_model_is_named(corpus, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="'nobody/nothing' at 'v2'.*give a folder"):
        tonebook.encode(corpus, "nobody/nothing@v2")


@pytest.mark.parametrize("model_type", ["wav2vec2", "home-made"])
def test_a_models_own_code_never_runs(model_type, corpus, tiny_models, tmp_path):
    folder = shutil.copytree(tiny_models["wav2vec2"], tmp_path / "custom")
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    config = json.loads((folder / "config.json").read_text())
    config |= {"model_type": model_type, "auto_map": {"AutoModel": "own.Model", "AutoConfig": "own.Config"}}
    (folder / "config.json").write_text(json.dumps(config))
    if model_type == "wav2vec2":
        assert tonebook.encode(corpus, folder).shape == (9, 3, 32)
    else:
        with pytest.raises(InputError, match="never run"):
            tonebook.encode(corpus, folder)
    assert not (tmp_path / "ran").exists()


def test_a_recording_shorter_than_one_frame_is_named(tmp_path):
    model = save_tiny_model("hubert", tmp_path / "wide", conv_kernel=(10, 3, 3, 3, 3, 2, 12))
    corpus = tonebook.load_corpus(
        write_recording(tmp_path / "s" / "brief", {"syllables": [(0, 0.1, "a1")]}, noise(0.1))
    )
    with pytest.raises(InputError, match="brief.wav is too short"):
        tonebook.encode(corpus, model)
