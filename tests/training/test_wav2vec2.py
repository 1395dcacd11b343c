import numpy as np
import pytest
import torch
import transformers

import tonebook
from tonebook import InputError
from tonebook.audio import RATE
from tonebook.chapters.tone_encoding.lineup import line_up
from tonebook.corpus.utterances import utterances
from tonebook.networks import speech as networks
from tonebook.networks.architectures import speech_checkpoint
from tonebook.training import frozen, pretraining, tuned
from tonebook.training.clips import Clip, excised
from tonebook.training.fine_tuning import FineTuning, fine_tune, spell
from tonebook.training.heard import heard_units, refuse_heard
from tonebook.training.pretraining import Pretraining, pretrain
from tonebook.training.reading import load_clips

SMALL = {"layers": 2, "width": 32, "channels": 16, "batch": 2, "crop_seconds": 1.0, "checkpoints": 1}


@pytest.fixture(scope="module")
def kept(speech):
    return np.arange(len(speech.syllables)) % 3 > 0


@pytest.fixture(scope="module")
def pretrained(speech, kept):
    return pretrain(excised(speech, kept), Pretraining(steps=4, **SMALL))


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
        line_up(speech, {str(checkpoint.folder): "tonal"})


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
    parent, clips = tiny_models[architecture], excised(speech, kept)
    result = fine_tune(speech_checkpoint(parent), clips, FineTuning(steps=12, trained_layers=1, learning_rate=0.01))
    assert result.log["loss"].iloc[-1] < result.log["loss"].iloc[0] / 2
    folder = tuned.export(result, tmp_path / "model")
    before, after = (np.asarray(tonebook.encode(speech, model)) for model in (parent, folder))
    np.testing.assert_allclose(tuned.encode_trained_layers(speech, result)[:, 0], after[:, 2], atol=1e-4)
    assert np.array_equal(before[:, :2], after[:, :2]) and not np.allclose(before[:, 2], after[:, 2], atol=0.01)
    assert np.array_equal(heard_units(speech, speech_checkpoint(folder)), kept)
    inputs = transformers.AutoFeatureExtractor.from_pretrained(folder)(
        clips[0].samples(), sampling_rate=RATE, return_tensors="pt"
    )
    stock = transformers.Wav2Vec2ForCTC.from_pretrained(folder)(**inputs).logits.log_softmax(2)
    hidden = np.load(frozen.frozen_output(clips, result.parent, result.frozen, "training")[0])
    torch.testing.assert_close(result.top(torch.from_numpy(hidden)[None]), stock, atol=1e-3, rtol=0)


@pytest.mark.parametrize("architecture", ["wav2vec2", "wav2vec2-layer-norm"])
def test_encoding_the_parent_leaves_the_frozen_output(architecture, tiny_models, speech, cache, monkeypatch):
    parent, clips = speech_checkpoint(tiny_models[architecture]), list(map(Clip.of, utterances(speech)))
    expected = frozen.frozen_output(clips, parent, 1, "training")
    frozen.encode_parent(speech, parent, 1)
    monkeypatch.delattr(networks, "SpeechNetwork")
    for found, reference in zip(frozen.frozen_output(clips, parent, 1, "testing"), expected, strict=True):
        assert found != reference
        np.testing.assert_allclose(np.load(found), np.load(reference), atol=1e-4)


def test_error_rates_count_letters_and_tones_apart():
    assert tuned._error_rate([list("ma"), list("ba")], [list("ma"), list("pan")]) == 0.5


def test_transcripts_are_read_without_aligning_and_the_rest_is_counted(tmp_path):
    from support import write_audio

    for name, text in {"a": "ni3 hao3", "b": "qq3", "c": None}.items():
        write_audio(tmp_path / f"{name}.wav")
        if text:
            (tmp_path / f"{name}.txt").write_text(text)
    (clip,), skipped = load_clips(tmp_path, language="cmn", transcribed=True)
    assert clip.said == (("ni", "3"), ("hao", "3")) and {skip.recording for skip in skipped} == {"b", "c"}
    with pytest.raises(InputError, match="less than one batch"):
        pretrain([clip], Pretraining())


@pytest.mark.parametrize(
    ("settings", "message"), [({"step": 1}, "Did you mean 'steps'"), ({"heads": 5}, "must divide")]
)
def test_a_bad_setting_is_explained(settings, message):
    with pytest.raises(InputError, match=message):
        Pretraining.of(settings)
