"""The same arithmetic as the stock modules, arranged for x86 processors. For inference only."""

import platform
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import torch
from torch import nn
from torch.nn import functional
from torch.nn.utils import parametrize
from torch.nn.utils.rnn import pad_sequence

_CHUNK_FRAMES = 100  # Two seconds of the first convolution's output stay in the processor's cache.
_PACK_FRAMES = 500  # With fewer, reading the weights dominates. With more, masked attention does.


def _runs(items: Iterable[Any], size: Callable[[Any], int], most: int) -> Iterator[list[Any]]:
    """Consecutive items, as many as fit in `most`, and at least one."""
    run: list[Any] = []
    for item in items:
        if run and sum(map(size, run)) + size(item) > most:
            yield run
            run = []
        run.append(item)
    yield run


class OneDnnLinear(nn.Module):
    """A linear layer on oneDNN, which uses the widest vector instructions of any maker's processor."""

    def __init__(self, linear: nn.Linear) -> None:
        super().__init__()
        self.weight, self.bias = linear.weight, linear.bias  # WavLM's attention reads these directly.
        self._weight = linear.weight.detach().to_mkldnn()
        self._bias = None if linear.bias is None else linear.bias.detach().to_mkldnn()

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        rows = inputs.reshape(-1, inputs.shape[-1]).to_mkldnn()
        return functional.linear(rows, self._weight, self._bias).to_dense().view(*inputs.shape[:-1], -1)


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

    def __init__(self, encoder: Any, config: Any) -> None:
        super().__init__()
        self.first, self.rest = encoder.conv_layers[0], encoder.conv_layers[1:]
        self.stride, self.width = frame_geometry(config)
        self._spare = -(-self.width // self.stride) - 1
        self._kernels = [
            layer.conv.weight.detach().unsqueeze(2).contiguous(memory_format=torch.channels_last) for layer in self.rest
        ]

    def _windows(self, waveform: torch.Tensor) -> torch.Tensor:
        return waveform.unfold(0, self.first.conv.kernel_size[0], self.first.conv.stride[0])

    def _normalised_first_layer(self, waveform: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        windows, norm = self._windows(waveform).double(), self.first.layer_norm
        weight = self.first.conv.weight[:, 0].double()
        variance = ((weight @ torch.cov(windows.T, correction=0)) * weight).sum(1)
        weight = weight * (norm.weight / (variance + norm.eps).sqrt()).unsqueeze(1)
        return weight.float(), (norm.bias - weight @ windows.mean(0)).float()

    def _frames_in(self, waveform: torch.Tensor) -> int:
        return int((len(waveform) - self.width) // self.stride + 1)

    def _first_layer(self, waveform: torch.Tensor) -> Iterator[tuple[int, torch.Tensor]]:
        """(frames, output) for each piece. Spare rows fill whole strides, so pieces can lie end to end."""
        weight, bias = self._normalised_first_layer(waveform)
        for start in range(0, len(waveform) - self.width + 1, _CHUNK_FRAMES * self.stride):
            piece = waveform[start : start + (_CHUNK_FRAMES - 1) * self.stride + self.width]
            frames = self._frames_in(piece)
            length = (frames + self._spare) * self.stride + self.first.conv.kernel_size[0] - 1
            windows = self._windows(functional.pad(piece, (0, length - len(piece))))
            yield frames, self.first.activation(functional.linear(windows, weight, bias))

    def each(self, waveforms: Sequence[torch.Tensor]) -> list[torch.Tensor]:
        """[frame, channel] for each waveform."""
        kept = []
        pieces = (piece for waveform in waveforms for piece in self._first_layer(waveform))
        for chunk in _runs(pieces, lambda piece: piece[0], _CHUNK_FRAMES):
            hidden = (torch.cat([rows for _, rows in chunk]) if chunk[1:] else chunk[0][1]).T[None, :, None, :]
            for layer, kernel in zip(self.rest, self._kernels, strict=True):
                hidden = layer.activation(functional.conv2d(hidden, kernel, layer.conv.bias, (1, layer.conv.stride[0])))
            start = 0
            for frames, _ in chunk:
                kept.append(hidden[0, :, 0].T[start : start + frames])
                start += frames + self._spare
        return list(torch.cat(kept).split([self._frames_in(waveform) for waveform in waveforms]))

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        return torch.stack(self.each(list(batch))).mT


def can_pack(model: Any) -> bool:
    is_chunked = isinstance(getattr(model, "feature_extractor", None), ChunkedConvolutions)
    return is_chunked and model.config.model_type == "wav2vec2" and not model.config.do_stable_layer_norm


def packed_states(model: Any, waveforms: Sequence[torch.Tensor]) -> Iterator[torch.Tensor]:
    """[layer, frame, dimension] for each waveform. They share matrix products, and never hear one another."""
    encoder = model.encoder
    for pack in _runs(waveforms, len, _PACK_FRAMES * model.feature_extractor.stride):
        frames = model.feature_extractor.each(pack)
        lengths = [len(each) for each in frames]
        projected = model.feature_projection(torch.cat(frames))[0]
        # This convolution pads with zeros itself, so more zeros change nothing.
        positions = encoder.pos_conv_embed(pad_sequence(list(projected.split(lengths)), batch_first=True))
        positions = torch.cat([each[:length] for each, length in zip(positions, lengths, strict=True)])
        owner = torch.repeat_interleave(torch.tensor(lengths))
        mask = torch.where(owner[:, None] == owner, 0.0, -torch.inf)[None, None] if pack[1:] else None
        states = [encoder.layer_norm(projected + positions)[None]]
        for layer in encoder.layers:
            output = layer(states[-1], attention_mask=mask)
            states.append(output[0] if isinstance(output, tuple) else output)
        yield from torch.cat(states).split(lengths, dim=1)


def on_best_device(model: Any) -> Any:
    """Move a model to CUDA when present; on an x86 processor, swap in the modules above."""
    if torch.cuda.is_available():
        return model.to("cuda")
    if not torch.backends.mkldnn.is_available() or platform.machine().lower() not in ("x86_64", "amd64"):
        return model
    for parent in list(model.modules()):
        if parametrize.is_parametrized(parent, "weight"):  # Or the weight's norm is taken at every pass.
            parametrize.remove_parametrizations(parent, "weight")
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                setattr(parent, name, OneDnnLinear(child))
    if getattr(model.config, "feat_extract_norm", None) == "group":
        body = model.base_model
        body.feature_extractor = ChunkedConvolutions(body.feature_extractor, model.config)
    return model
