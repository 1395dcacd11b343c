"""Fine-tuning a Whisper, a whole model, and with tones withheld."""

from itertools import product

import numpy as np
import pytest
import torch
import transformers
from safetensors.torch import load_file
from torch.nn.utils.rnn import pad_sequence

import tonebook
from tonebook import InputError
from tonebook.training import frozen, spelling
from tonebook.training.fronts import masked

SYMBOLS = ["<pad>", "<1>", "<2>", "a", "m"]


@pytest.fixture(scope="module")
def clips(speech):
    return tonebook.cut_clips(speech, np.arange(len(speech.syllables)) % 3 > 0)


@pytest.mark.parametrize(
    ("name", "layers"), [("whisper", "all"), ("whisper", 1), ("wav2vec2", "all"), ("wav2vec2-layer-norm", "all")]
)
def test_the_saved_model_is_the_trained_one_and_padding_changes_nothing(
    name, layers, clips, speech, tiny_models, tmp_path
):
    tuned = tonebook.fine_tune(clips, tiny_models[name], steps=12, batch=2, trained_layers=layers, learning_rate=0.01)
    assert tuned.log["loss"].iloc[-1] < tuned.log["loss"].iloc[0] / 1.5
    ours = np.asarray(tuned.encode_trained_layers(speech))
    before = tonebook.encode(speech, tiny_models[name], encoding="unpadded")[:]
    after, first = tonebook.encode(speech, tuned.save(tmp_path / "model"))[:], tuned.frozen + 1
    np.testing.assert_allclose(ours, after[:, first:], atol=1e-4)
    np.testing.assert_allclose(before[:, :first], after[:, :first], atol=1e-4)
    assert first == (0 if layers == "all" else 2) and (np.abs(before - after).max((0, 2))[first:] > 0.01).all()
    paths = frozen.frozen_output(clips[:2], tuned.parent, tuned.frozen, "training", "float32")
    long, short = (torch.from_numpy(np.load(path)) for path in paths)
    together = tuned.top(pad_sequence([long, short[:50]], batch_first=True), torch.tensor([len(long), 50]))
    torch.testing.assert_close(together[1, :50], tuned.top(short[None, :50])[0], atol=1e-4, rtol=0)


def test_stock_transformers_reads_a_saved_whisper(clips, tiny_models, tmp_path):
    tuned = tonebook.fine_tune(clips, tiny_models["whisper"], steps=2, batch=1, learning_rate=0.01)
    folder, samples = tuned.save(tmp_path / "model"), np.resize(clips[0].samples(), 30 * 16_000)
    mel = transformers.AutoFeatureExtractor.from_pretrained(folder)(samples, sampling_rate=16_000, return_tensors="pt")
    weights = load_file(folder / "model.safetensors")
    last = transformers.WhisperModel.from_pretrained(folder).encoder(**mel).last_hidden_state
    stock = (last @ weights["ctc_head.weight"].T + weights["ctc_head.bias"]).log_softmax(2)
    torch.testing.assert_close(tuned.top(mel.input_features.mT.reshape(1, 1500, -1)), stock, atol=1e-4, rtol=0)


def test_a_withheld_mark_costs_the_sum_over_every_path_with_any_mark():
    logits = torch.randn(2, 5, 5, dtype=torch.double, generator=torch.Generator().manual_seed(0), requires_grad=True)
    targets, lengths = [["a", "<?>"], ["m", "a", "<2>"]], torch.tensor([4, 5])

    def by_enumeration(guesses, target):
        names = ["<?>" if "<?>" in target and spelling.is_tone_mark(each) else each for each in SYMBOLS]
        paths = np.array(list(product(range(5), repeat=len(guesses))))
        fits = [
            [names[n] for at, n in enumerate(path) if n and (not at or names[n] != names[path[at - 1]])] == target
            for path in paths
        ]
        return -guesses[np.arange(len(guesses)), paths[fits]].sum(1).logsumexp(0) / len(target)

    guesses = logits.log_softmax(2)
    found = spelling.ctc_loss(guesses, lengths, targets, SYMBOLS)
    expected = sum(by_enumeration(each[:n], said) for each, n, said in zip(guesses, lengths, targets, strict=True)) / 2
    torch.testing.assert_close(*((x, torch.autograd.grad(x, logits, retain_graph=True)) for x in (found, expected)))


def test_the_tones_of_withheld_syllables_cannot_reach_the_model(clips, tiny_models):
    from dataclasses import replace

    withheld = {spelt for spelt, _ in clips[0].said[:8]}
    lies = [replace(c, said=tuple((s, "1" if s in withheld else tone) for s, tone in c.said)) for c in clips]

    def losses(taught, **more):
        return tonebook.fine_tune(taught, tiny_models["whisper"], steps=3, batch=len(clips), **more).log["loss"]

    assert losses(clips, withhold=withheld).equals(losses(lies, withhold=withheld))
    assert not losses(clips).equals(losses(lies))


def test_masks_are_spans_that_hide_about_their_share():
    torch.manual_seed(0)
    is_hidden = (masked(torch.ones(1, 50_000, 3), 0.1) == 0).numpy()[0]
    edges = np.flatnonzero(np.diff(is_hidden[:, 0], prepend=False, append=False))
    assert is_hidden.mean() == pytest.approx(0.096, abs=0.01) and np.diff(edges)[2:-2:2].min() == 5
    assert masked(torch.ones(2, 9, 3), 0).all()


@pytest.mark.parametrize(
    ("settings", "message"),
    [({"withhold": ["ma3"]}, "without tones"), ({"masking": 0.1, "trained_layers": 1}, "`trained_layers` to all")],
)
def test_what_would_do_nothing_is_refused(settings, message, clips, tiny_models):
    with pytest.raises(InputError, match=message):
        tonebook.fine_tune(clips, tiny_models["whisper"], **settings)


def test_checkpoints_run_from_the_parent_to_the_end_and_change_no_step(clips, speech, tiny_models):
    settings = {"steps": 4, "batch": 1, "learning_rate": 0.01}
    plain, kept = (tonebook.fine_tune(clips, tiny_models["whisper"], checkpoints=n, **settings) for n in (0, 2))
    assert plain.log.equals(kept.log) and list(kept.checkpoints) == [0, 2, 4] and len(kept.at(2).log) == 2
    first, middle, last = (kept.at(step).encode_trained_layers(speech)[:] for step in kept.checkpoints)
    np.testing.assert_allclose(first, tonebook.encode(speech, tiny_models["whisper"], encoding="unpadded"), atol=1e-4)
    assert np.array_equal(last, plain.encode_trained_layers(speech)) and not np.allclose(middle, last, atol=0.01)
    with pytest.raises(InputError, match="Choose from '0', '2'"):
        kept.at(3)
    with pytest.raises(InputError, match="the setting `checkpoints`"):
        plain.at(4)


def test_a_pause_starts_a_new_clip_and_loses_no_syllable(clips, speech):
    short = tonebook.cut_clips(speech, np.arange(len(speech.syllables)) % 3 > 0, pause=0.1)
    assert [clip.said for clip in short] == [(each,) for clip in clips for each in clip.said]
    assert max(clip.seconds for clip in short) < 1.5
