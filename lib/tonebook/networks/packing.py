"""wav2vec2 on several utterances at once, with the result that each would give alone. For inference only."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from tonebook.networks import tuned_cuda
from tonebook.networks.attention import CentredAttention, mask_between
from tonebook.networks.devices import computing_in
from tonebook.networks.self_check import SelfCheck

# By device. Two seconds of the first convolution's output stay in a processor's cache.
_CHUNK_FRAMES = {"cpu": 100, "cuda": 1500}
# With fewer, reading the weights or starting the kernels dominates. With more, masked attention does.
PACK_FRAMES = {"cpu": 500, "cuda": 4000}


def runs(items: Iterable[Any], size: Callable[[Any], int], most: int) -> Iterator[list[Any]]:
    """Consecutive items, as many as fit in `most`, and at least one."""
    run: list[Any] = []
    total = 0
    for item in items:
        total += size(item)
        if run and total > most:
            yield run
            run, total = [], size(item)
        run.append(item)
    yield run


def frame_geometry(config: Any) -> tuple[int, int]:
    """(stride, width) of a convolutional encoder's frames, in samples."""
    stride = width = 1
    for kernel, step in zip(config.conv_kernel, config.conv_stride, strict=True):
        width += (kernel - 1) * stride
        stride *= step
    return stride, width


class ChunkedConvolutions(nn.Module):
    """wav2vec2's group-normalised feature encoder, channels last and a chunk at a time.

    Its first layer is normalised over the whole utterance. That layer is linear, so its mean and variance
    follow from those of the waveform's windows, and fold into its weights before any chunk is computed.
    """

    def __init__(self, encoder: Any, config: Any, chunk_frames: int | None = None) -> None:
        super().__init__()
        self.first, self.rest = encoder.conv_layers[0], encoder.conv_layers[1:]
        self.stride, self.width = frame_geometry(config)
        self._chunk_frames = chunk_frames or _CHUNK_FRAMES[self.first.conv.weight.device.type]
        self._spare = -(-self.width // self.stride) - 1
        self._kernels = [
            layer.conv.weight.detach().unsqueeze(2).contiguous(memory_format=torch.channels_last) for layer in self.rest
        ]

    def _windows(self, waveform: torch.Tensor) -> torch.Tensor:
        return waveform.unfold(0, self.first.conv.kernel_size[0], self.first.conv.stride[0])

    def normalised(self, means: torch.Tensor, products: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """The first layer's weight and bias, from the windows' mean [..., sample] and mean products, in float64."""
        norm, weight = self.first.layer_norm, self.first.conv.weight[:, 0].double()
        variance = ((weight @ (products - means[..., None] * means[..., None, :])) * weight).sum(-1)
        weight = weight * (norm.weight / (variance + norm.eps).sqrt())[..., None]
        return weight.float(), (norm.bias - (weight @ means[..., None])[..., 0]).float()

    def after_first(self, filtered: torch.Tensor) -> torch.Tensor:
        """[frame, channel], from the first layer's normalised [window, channel]."""
        hidden = self.first.activation(filtered.to(self._kernels[0].dtype)).T[None, :, None, :]
        for layer, kernel in zip(self.rest, self._kernels, strict=True):
            hidden = layer.activation(functional.conv2d(hidden, kernel, layer.conv.bias, (1, layer.conv.stride[0])))
        return hidden[0, :, 0].T

    def _frames_in(self, waveform: torch.Tensor) -> int:
        return int((len(waveform) - self.width) // self.stride + 1)

    def _first_layer(self, waveform: torch.Tensor) -> Iterator[tuple[int, torch.Tensor]]:
        """(frames, output) for each piece. Spare rows fill whole strides, so pieces can lie end to end."""
        whole = self._windows(waveform).double()
        weight, bias = self.normalised(whole.mean(0), whole.T @ whole / len(whole))
        is_rounded = self._kernels[0].dtype == torch.bfloat16  # But not here: it would add noise to the waveform.
        for start in range(0, len(waveform) - self.width + 1, self._chunk_frames * self.stride):
            piece = waveform[start : start + (self._chunk_frames - 1) * self.stride + self.width]
            frames = self._frames_in(piece)
            length = (frames + self._spare) * self.stride + self.first.conv.kernel_size[0] - 1
            windows = self._windows(functional.pad(piece, (0, length - len(piece))))
            with torch.autocast(windows.device.type, enabled=False) if is_rounded else nullcontext():
                filtered = functional.linear(windows, weight, bias)
            yield frames, filtered

    def each(self, waveforms: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        """[frame, channel] for each waveform."""
        kept = []
        pieces = (piece for waveform in waveforms for piece in self._first_layer(waveform))
        for chunk in runs(pieces, lambda piece: piece[0], self._chunk_frames):
            hidden, start = self.after_first(torch.cat([rows for _, rows in chunk]) if chunk[1:] else chunk[0][1]), 0
            for frames, _ in chunk:
                kept.append(hidden[start : start + frames])
                start += frames + self._spare
        return list(torch.cat(kept).split([self._frames_in(waveform) for waveform in waveforms]))

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        return torch.stack(self.each(list(batch))).mT


def use_chunks(model: Any, check: SelfCheck) -> None:
    stock, chunked = model.feature_extractor, ChunkedConvolutions(model.feature_extractor, model.config)
    trial = check.noise(1, chunked.width + 4 * chunked.stride)

    def in_two_chunks() -> torch.Tensor:
        return ChunkedConvolutions(stock, model.config, chunk_frames=3)(trial)

    if check.agrees("feature encoder", in_two_chunks, lambda: stock(trial)):
        model.feature_extractor = chunked


def _block_inputs(model: Any, pack: Sequence[torch.Tensor]) -> tuple[torch.Tensor, list[int]]:
    frames = model.feature_extractor.each(pack)
    lengths = [len(each) for each in frames]
    projected = model.feature_projection(torch.cat(frames))[0]
    # This convolution pads with zeros itself, so more zeros change nothing.
    positions = model.encoder.pos_conv_embed(pad_sequence(list(projected.split(lengths)), batch_first=True))
    return projected + torch.cat([each[:length] for each, length in zip(positions, lengths, strict=True)]), lengths


def _states_of_pack(model: Any, pack: Sequence[torch.Tensor]) -> Sequence[torch.Tensor]:
    encoder = model.encoder
    hidden, lengths = (tuned_cuda.block_inputs if model.device.type == "cuda" else _block_inputs)(model, pack)
    takes_lengths = isinstance(encoder.layers[0].attention, CentredAttention)
    mask = lengths if takes_lengths else mask_between(tuple(lengths), model.device, hidden.dtype)
    states = [encoder.layer_norm(hidden)[None]]
    for layer in encoder.layers:
        output = layer(states[-1], attention_mask=mask)
        states.append(output[0] if isinstance(output, tuple) else output)
    return torch.cat(states).split(lengths, dim=1)[: len(pack)]


def can_pack(model: Any, check: SelfCheck) -> bool:
    """Whether it is a wav2vec2-base, whose first block gives two packed utterances what it gives each alone."""
    convolutions = getattr(model, "feature_extractor", None)
    if not isinstance(convolutions, ChunkedConvolutions):
        return False
    if model.config.model_type != "wav2vec2" or model.config.do_stable_layer_norm:
        return False
    trial = [check.noise(convolutions.width + frames * convolutions.stride) for frames in (2, 5)]

    def packed() -> torch.Tensor:
        return torch.cat(list(_states_of_pack(model, trial)), dim=1)[-1:]

    def alone() -> torch.Tensor:
        projected = [model.feature_projection(convolutions(each[None]).mT)[0] for each in trial]
        return torch.cat([model.encoder(each).last_hidden_state for each in projected], dim=1)

    blocks = model.encoder.layers
    model.encoder.layers = blocks[:1]
    agrees = check.agrees("packing of utterances", packed, alone)
    model.encoder.layers = blocks
    return agrees


def packed_states(model: Any, waveforms: Sequence[torch.Tensor], precision: str = "float32") -> Iterator[torch.Tensor]:
    """[layer, frame, dimension] for each waveform. They share matrix products, and never hear one another."""
    for pack in runs(waveforms, len, PACK_FRAMES[model.device.type] * model.feature_extractor.stride):
        with computing_in(precision, model.device):
            states = _states_of_pack(model, pack)
        yield from states
