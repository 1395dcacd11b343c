"""A small convolutional network for contours, as a scikit-learn estimator."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

_FILTERS, _DROPOUT, _MOST_BATCHES, _PADDING = 32, 0.2, 50, -1


def _initial_weights(points: int, classes: int) -> list[Tensor]:
    """Each layer's kernel [1, out, time, in] and bias [1, out]. The last layer spans all that pooling leaves."""
    layers: list[Any] = [nn.Conv1d(channels, _FILTERS, 3) for channels in (1, _FILTERS, _FILTERS)]
    layers.append(nn.Conv1d(_FILTERS, classes, -(-points // 8)))
    return [each.detach()[None].contiguous() for layer in layers for each in (layer.weight.mT, layer.bias)]


def _logits(weights: Sequence[Tensor], values: Tensor, dropout: Tensor | None = None) -> Tensor:
    """[row, network, class] from [row, network, point]. Each network is one group of a grouped convolution."""
    networks = values.shape[1]
    kernels = [kernel.flatten(0, 1)[:, None].permute(0, 3, 1, 2) for kernel in weights[::2]]
    hidden = values[:, :, None].contiguous(memory_format=torch.channels_last)
    for kernel, bias in zip(kernels[:-1], weights[1:-1:2], strict=True):
        hidden = functional.conv2d(hidden, kernel, bias.flatten(), padding=(0, 1), groups=networks)
        hidden = functional.max_pool2d(hidden, (1, 2), ceil_mode=True).relu()
    hidden = hidden.reshape(len(values), networks, _FILTERS, -1)
    hidden = hidden if dropout is None else hidden * dropout
    return torch.einsum("rnft,nctf->rnc", hidden, weights[-2]) + weights[-1]


class ContourNetwork(ClassifierMixin, BaseEstimator):
    """Three padded convolutions of 32 filters along time, with pooling, dropout of 0.2 and a softmax, trained by Adam.

    A tenth of the training rows is set aside, and the epoch with the lowest loss on them is kept.

    :param epochs: the most passes over the training rows.
    :param patience: it stops after this many epochs without a lower loss.
    :param history: whether `history_` has each epoch's loss and accuracy on the training part too.
    :param random_state: for the first weights, the batches and dropout.

    >>> rising = np.tile([-1.0, 0.0, 1.0], (50, 1))
    >>> network = tonebook.ContourNetwork().fit([*rising, *-rising], ["rise"] * 50 + ["fall"] * 50)
    >>> network.predict([[1, 0, -1]]).tolist()
    ['fall']
    """

    def __init__(
        self, epochs: int = 40, *, patience: int = 5, history: bool = True, random_state: int | None = 0
    ) -> None:
        self.epochs = epochs
        self.patience = patience
        self.history = history
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        self.fit_together([self], [(X, y)])
        return self

    @staticmethod
    def fit_together(networks: Sequence["ContourNetwork"], data: Sequence[tuple[Any, Any]]) -> None:
        """Fit each network to its own (X, y), all of one width and number of classes.

        One alone is too small to keep a processor busy. Together they learn the same, several times sooner.
        """
        batches = [network._batches(*own) for network, own in zip(networks, data, strict=True)]
        drawn = [next(each) for each in batches]
        weights = [torch.cat(layer) for layer in zip(*(network._weights for network in networks), strict=True)]
        state: dict[int, dict[str, Tensor]] = {}
        while networks:
            optimiser = torch.optim.Adam([layer.requires_grad_() for layer in weights], fused=True)
            optimiser.load_state_dict(optimiser.state_dict() | {"state": state})
            for place, network in enumerate(networks):
                network._weights = [layer.detach()[place, None] for layer in weights]
            while all(drawn):
                values, classes, dropout = map(list, zip(*drawn, strict=True))
                logits = _logits(weights, pad_sequence(values), pad_sequence(dropout) / (1 - _DROPOUT))
                targets = pad_sequence(classes, padding_value=_PADDING)
                losses = functional.cross_entropy(logits.mT, targets, ignore_index=_PADDING, reduction="none")
                optimiser.zero_grad()
                (losses.sum(0) / (targets != _PADDING).sum(0)).sum().backward()
                optimiser.step()
                drawn = [next(each, ()) for each in batches]
            going = [place for place, batch in enumerate(drawn) if batch]
            networks, batches = [networks[place] for place in going], [batches[place] for place in going]
            drawn = list(filter(None, drawn))
            weights, state = [layer.detach()[going] for layer in weights], optimiser.state_dict()["state"]
            state = {key: {name: v[going] if v.ndim else v for name, v in own.items()} for key, own in state.items()}

    def _batches(self, X: Any, y: Any) -> Iterator[tuple[Tensor, ...]]:
        """Each step's values, classes and dropout mask. Between epochs it scores `_weights`, and keeps the best."""
        rows, labels = validate_data(self, X, y, dtype=np.float32, ensure_min_samples=2)
        check_classification_targets(labels)
        self.classes_, numbers = np.unique(labels, return_inverse=True)
        values, classes, random = torch.tensor(rows.copy()), torch.tensor(numbers), torch.Generator()
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(torch.seed() if self.random_state is None else self.random_state)
            self._weights = _initial_weights(values.shape[1], len(self.classes_))
            random.set_state(torch.get_rng_state())
        order, aside = torch.randperm(len(values), generator=random), max(len(values) // 10, 1)
        training, last_layer = order[aside:], self._weights[-2].shape[:1:-1]
        parts = {"training": training} if self.history else {}
        self.history_: list[dict[str, Any]] = []
        best_loss, best_epoch, size = np.inf, 0, max(32, len(training) // _MOST_BATCHES)
        for epoch in range(1, self.epochs + 1):
            shuffled = training[torch.randperm(len(training), generator=random)]
            for batch, own in zip(values[shuffled].split(size), classes[shuffled].split(size), strict=True):
                yield batch, own, torch.empty(len(batch), *last_layer).bernoulli_(1 - _DROPOUT, generator=random)
            for part, members in (parts | {"validation": order[:aside]}).items():
                logits = _logits(self._weights, values[members, None])[:, 0]
                loss = functional.cross_entropy(logits, classes[members]).item()
                accuracy = (logits.argmax(1) == classes[members]).float().mean().item()
                self.history_.append({"epoch": epoch, "part": part, "loss": loss, "accuracy": accuracy})
            if loss < best_loss:
                # In double precision, a row's prediction does not depend on its neighbours in the batch.
                best_loss, best_epoch, self.weights_ = loss, epoch, [layer.double() for layer in self._weights]
            elif epoch - best_epoch >= self.patience:
                break

    def predict_proba(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        values = torch.tensor(validate_data(self, X, reset=False, dtype=np.float64).copy())
        return _logits(self.weights_, values[:, None])[:, 0].softmax(dim=1).numpy()

    def predict(self, X: Any) -> np.ndarray:
        best = self.predict_proba(X).argmax(axis=1)
        return self.classes_[best]
