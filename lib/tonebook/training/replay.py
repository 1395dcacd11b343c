"""An update captured once as a CUDA graph and replayed, since its kernels run faster than Python starts them."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
import torch

from tonebook.networks.devices import computing_in, precision_that_runs
from tonebook.training.loop import Measures, Step, seed_of
from tonebook.training.state import Learner, tensors_of

_TOLERANCE = 0.05


class _QueuedStep:
    """`Step`, without waiting for the GPU. All its descents draw from one stream of random numbers."""

    def descend(self, optimiser: torch.optim.Optimizer, measure: Callable[[], Measures], *, mixed: bool) -> Measures:
        device = torch.device("cuda")
        optimiser.zero_grad()
        with computing_in(precision_that_runs("bfloat16" if mixed else "float32", device), device):
            measures = measure()
        measures["loss"].backward()
        optimiser.step()
        return {name: value.detach().float() for name, value in measures.items()}


class Replay:
    """Stands in for `update`, which must draw its random numbers on the GPU, with optimisers that are `capturable`.

    Its Python, hooks included, runs only while it is captured. Each `Replay` has its own stream and random state.
    """

    def __init__(self, learner: Learner, update: Callable[[Any], dict[str, Any]]) -> None:
        self._learner, self._update, self._is_tried = learner, update, False
        self._stream, self._random = torch.cuda.Stream(), torch.Generator("cuda")
        self._graph: torch.cuda.CUDAGraph | None = None

    def _queue(self) -> torch.Tensor:
        logged = self._update(_QueuedStep())
        self._names = list(logged)
        return torch.stack(list(logged.values()))

    def _capture(self) -> None:
        """Trial updates choose the kernels and check the graph. They leave no trace in the weights or optimisers."""
        before = {name: value.clone() for name, value in tensors_of(self._learner).items()}

        def trial(work: Callable[[], Any]) -> Any:
            self._random.manual_seed(0)
            try:
                return work()
            finally:
                for name, value in tensors_of(self._learner).items():
                    value.copy_(before[name]) if name in before else value.zero_()

        expected, graph = trial(self._queue), torch.cuda.CUDAGraph()
        with torch.cuda.graph(graph, stream=self._stream, capture_error_mode="thread_local"):
            self._logged = self._queue()
        trial(graph.replay)
        if not (self._logged - expected).norm() <= _TOLERANCE * expected.norm():
            raise RuntimeError("its result differs")
        self._graph = graph

    def _try_capture(self) -> None:
        default = torch.cuda.default_generators[torch.cuda.current_device()]
        shared = default.graphsafe_get_state()
        learning = [each for each in self._learner.networks.parameters() if each.requires_grad]
        default.graphsafe_set_state(self._random.graphsafe_get_state())
        try:
            with torch.backends.cudnn.flags(enabled=True, benchmark=True):
                self._capture()
        except RuntimeError as error:
            fault = str(error).splitlines()[0]
            warnings.warn(f"The tuned update failed its check on cuda ({fault}). The plain one runs.", stacklevel=1)
        finally:
            default.graphsafe_set_state(shared)
            for parameter in learning:  # An update that failed halfway may have left some frozen.
                parameter.requires_grad_()
            self._is_tried = True

    def __call__(self, step: Step) -> dict[str, float]:
        self._stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self._stream):
            if not self._is_tried:
                self._try_capture()
                self._stream.synchronize()
            if self._graph:
                self._random.manual_seed(seed_of(step.seed, step.number))
                self._graph.replay()
                values = self._logged.tolist()
                step.check_finite(float(np.sum(values)))
                return dict(zip(self._names, values, strict=True))
        return self._update(step)
