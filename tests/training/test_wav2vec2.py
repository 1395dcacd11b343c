import re

import numpy as np
import pytest
import torch
import transformers

import tonebook
from tonebook import InputError
from tonebook.audio import RATE
from tonebook.corpus.utterances import utterances
from tonebook.networks import speech as networks
from tonebook.networks.architectures import speech_checkpoint
from tonebook.networks.devices import precision_that_runs
from tonebook.project import ROOT
from tonebook.training import frozen, pretraining, tuned
from tonebook.training.clips import Clip, cut_clips
from tonebook.training.fine_tuning import fine_tune
from tonebook.training.heard import heard_units, refuse_heard
from tonebook.training.pretraining import Pretraining, pretrain
from tonebook.training.reading import load_clips
from tonebook.training.spelling import spell

SMALL = {"layers": 2, "width": 32, "channels": 16, "batch": 2, "crop_seconds": 1.0, "checkpoints": 1}
TOLERANCE = 1e-4


@pytest.fixture(scope="module")
def kept(speech):
    return np.arange(len(speech.syllables)) % 3 > 0


@pytest.fixture(scope="module")
def pretrained(speech, kept):
    return pretrain(cut_clips(speech, kept), steps=4, **SMALL)


@pytest.mark.parametrize("codes", [2, 32])
def test_the_objective_is_transformers_own(codes):
    torch.manual_seed(0)
    recipe = Pretraining(codes=codes, **SMALL)
    model, crops = recipe.network().eval(), torch.randn(2, RATE)
    mask = pretraining.span_mask(2, frames := int(model._get_feat_extract_output_lengths(RATE)), recipe)
    distractors = pretraining.draw_distractors(mask, 10)
    assert mask.gather(1, distractors.flatten(1)).all() and (distractors != torch.arange(frames)[:, None]).all()
    negatives = distractors + frames * torch.arange(2)[:, None, None]
    stock = model(crops, mask_time_indices=mask, sampled_negative_indices=negatives).loss / mask.sum()
    assert pretraining.objective(model, crops, mask, distractors)["loss"].item() == pytest.approx(
        stock.item(), rel=1e-4
    )


def test_a_collapsed_codebook_is_not_reported_as_success():
    recipe = Pretraining(**SMALL)
    model = recipe.network().eval()
    torch.nn.init.zeros_(model.quantizer.weight_proj.weight)
    mask = pretraining.span_mask(2, int(model._get_feat_extract_output_lengths(RATE)), recipe)
    measures = pretraining.objective(model, torch.randn(2, RATE), mask, pretraining.draw_distractors(mask, 5))
    assert measures["contrastive_accuracy"] == 0 and measures["codebook_use"] == pytest.approx(1 / recipe.codes)


def test_the_base_recipe_of_the_manual_is_wav2vec2_base():
    base = {"layers": 12, "width": 768, "heads": 12, "channels": 512, "position_kernel": 128, "codes": 320}
    base |= {"code_width": 256, "kernels": [10, 3, 3, 3, 3, 2, 2], "strides": [5, 2, 2, 2, 2, 2, 2]}
    with torch.device("meta"):
        models = Pretraining.of(base).network(), transformers.Wav2Vec2ForPreTraining(transformers.Wav2Vec2Config())
    ours, stock = ({name: value.shape for name, value in model.named_parameters()} for model in models)
    assert ours == stock


def test_checkpoints_load_in_stock_transformers_and_differ_from_step_0(pretrained):
    first, last = (
        transformers.Wav2Vec2ForPreTraining.from_pretrained(path) for path in pretrained.checkpoints.values()
    )
    assert list(pretrained.checkpoints) == [0, 4] and not torch.equal(first.project_q.weight, last.project_q.weight)


def test_exactly_the_kept_syllables_are_heard_and_probing_them_is_refused(pretrained, speech, kept):
    checkpoint = speech_checkpoint(pretrained.checkpoints[4])
    assert np.array_equal(heard_units(speech, checkpoint), kept)
    refuse_heard(speech, np.flatnonzero(~kept), checkpoint)
    with pytest.raises(InputError, match=f"was trained on {kept.sum()} of the units"):
        refuse_heard(speech, np.arange(len(kept)), checkpoint)


def test_a_published_models_own_training_set_is_refused(speech, tiny_models):
    from dataclasses import replace

    checkpoint = replace(speech_checkpoint(tiny_models["wav2vec2"]), name="facebook/wav2vec2-base-960h")
    assert heard_units(replace(speech, name="librispeech-sample"), checkpoint).all()
    assert not heard_units(speech, checkpoint).any()


def test_the_two_targets_differ_only_in_their_marks():
    said = (("ma", "3"), ("a", "1"))
    assert spell(said, tones=True) == ["m", "a", "<3>", "a", "<1>"] and spell(said, tones=False) == list("ma|a|")


@pytest.mark.parametrize("architecture", ["wav2vec2", "wav2vec2-layer-norm"])
def test_the_cached_shortcut_equals_the_exported_model(architecture, tiny_models, speech, kept, tmp_path):
    parent, clips = tiny_models[architecture], cut_clips(speech, kept)
    result = fine_tune(clips, parent, steps=12, trained_layers=1, learning_rate=0.01)
    assert result.log["loss"].iloc[-1] < result.log["loss"].iloc[0] / 2
    folder = result.save(tmp_path / "model")
    before, after = (np.asarray(tonebook.encode(speech, model)) for model in (parent, folder))
    np.testing.assert_allclose(result.encode_trained_layers(speech)[:, 0], after[:, 2], atol=TOLERANCE)
    np.testing.assert_allclose(before[:, :2], after[:, :2], atol=TOLERANCE)
    assert not np.allclose(before[:, 2], after[:, 2], atol=0.01)
    assert np.array_equal(heard_units(speech, speech_checkpoint(folder)), kept)
    inputs = transformers.AutoFeatureExtractor.from_pretrained(folder)(
        clips[0].samples(), sampling_rate=RATE, return_tensors="pt"
    )
    stock = transformers.Wav2Vec2ForCTC.from_pretrained(folder)(**inputs).logits.log_softmax(2)
    hidden = np.load(frozen.frozen_output(clips, result.parent, result.frozen, "training", "float32")[0])
    ours = result.top(torch.from_numpy(hidden)[None].to(result.top.head.weight.device)).cpu()
    torch.testing.assert_close(ours, stock, atol=10 * TOLERANCE, rtol=0)


@pytest.mark.parametrize("architecture", ["wav2vec2", "wav2vec2-layer-norm"])
def test_encoding_the_parent_leaves_the_frozen_output(architecture, tiny_models, speech, cache, monkeypatch):
    parent, clips = speech_checkpoint(tiny_models[architecture]), list(map(Clip.of, utterances(speech)))
    expected = frozen.frozen_output(clips, parent, 1, "training", "float32")
    frozen.encode_parent(speech, parent, 1, "float32")
    monkeypatch.delattr(networks, "SpeechNetwork")
    for found, reference in zip(frozen.frozen_output(clips, parent, 1, "testing", "float32"), expected, strict=True):
        assert found != reference
        np.testing.assert_allclose(np.load(found), np.load(reference), atol=TOLERANCE)


def test_error_rates_count_letters_and_tones_apart():
    said, guessed = [["m", "a", "<3>"], ["b", "a", "<1>"]], [["m", "a", "<2>"], ["p", "a", "n", "|"]]
    assert [tuned.error_rate(said, guessed, marks=marks) for marks in (False, True)] == [0.5, 1]


def test_bfloat16_has_its_own_cache_and_nearly_the_same_states(tiny_models, speech, kept):
    clips, settings = cut_clips(speech, kept), {"steps": 2, "trained_layers": 1}
    exact, fast = (
        fine_tune(clips, tiny_models["wav2vec2"], precision=precision, **settings).encode_trained_layers(speech)
        for precision in ("float32", "bfloat16")
    )
    assert fast.origin["precision"] == precision_that_runs("bfloat16")
    assert np.array_equal(exact, fast) == (fast.origin["precision"] == "float32")
    assert np.linalg.norm(fast[:] - exact[:]) < 0.1 * np.linalg.norm(exact[:])


def test_a_damaged_checkpoint_in_the_cache_is_written_again(speech, kept, cache):
    clips = cut_clips(speech, kept)[:1]
    weights = pretrain(clips, steps=1, **SMALL).checkpoints[0] / "model.safetensors"
    weights.write_bytes((whole := weights.read_bytes())[:-2000] + bytes(2000))
    pretrain(clips, steps=1, **SMALL)
    assert weights.read_bytes() == whole


def test_transcripts_are_read_without_aligning_and_the_rest_is_counted(tmp_path):
    from support import write_audio

    for name, text in {"a": "ni3 hao3", "b": "qq3", "c": None, "copy": "ni3 hao3"}.items():
        write_audio(tmp_path / f"{name}.wav")
        if text:
            (tmp_path / f"{name}.txt").write_text(text)
    (clip,), skipped = load_clips(tmp_path, language="cmn", transcribed=True)
    assert clip.said == (("ni", "3"), ("hao", "3")) and {skip.recording for skip in skipped} == {"b", "c", "copy"}
    with pytest.raises(InputError, match="less than one batch"):
        pretrain([clip])


@pytest.mark.parametrize(
    ("settings", "message"), [({"step": 1}, "Did you mean 'steps'"), ({"heads": 5}, "must divide")]
)
def test_a_bad_setting_is_explained(settings, message):
    with pytest.raises(InputError, match=message):
        Pretraining.of(settings)


def test_the_manuals_example_runs(recordings, tiny_models):
    (example,) = re.findall(r"```python\n(.*?)```", (ROOT / "docs/training.md").read_text("utf-8"), re.DOTALL)
    smaller = {'"recordings/"': "corpus", '"facebook/wav2vec2-base-960h"': "tiny", "500": "2, trained_layers=1"}
    for given, small in smaller.items():
        example = example.replace(given, small)
    exec(example, names := {"tonebook": tonebook, "corpus": recordings, "tiny": tiny_models["wav2vec2"]})
    assert names["states"]["tuned"].shape[1] == 1 and len(names["probes"].is_right("tuned"))
