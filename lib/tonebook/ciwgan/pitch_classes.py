"""The Q of the `pitch` recipe. It learns nothing: its classes are k-means clusters of the real clips' pitch."""

import numpy as np
import torch
from sklearn.cluster import KMeans
from torch import nn

from tonebook.ciwgan.soft_pitch import SoftPitch, middle_and_spread, squashed
from tonebook.ciwgan.waveforms import Waveforms


class PitchClasses(nn.Module):
    """Clusters the real clips, each speaker within their own range. No label but the speaker is used.

    `of_real` is each clip's cluster, or -1 where its speaker has too few clips to show a range.
    """

    middles: torch.Tensor
    spreads: torch.Tensor
    centres: torch.Tensor

    def __init__(self, clips: Waveforms, *, classes: int, seed: int) -> None:
        super().__init__()
        self.pitch, kept = SoftPitch(clips.sample_rate), torch.from_numpy(clips.speakers >= 0)
        shapes, speakers = self.pitch.of_clips(clips.waveforms)[kept], clips.speakers[kept.numpy()]
        middles, spreads = zip(
            *(middle_and_spread(shapes[speakers == each]) for each in np.unique(speakers)), strict=True
        )
        self.register_buffer("middles", torch.stack(middles))
        self.register_buffer("spreads", torch.stack(spreads))
        own = self._scaled(shapes)[np.arange(len(shapes)), np.unique(speakers, return_inverse=True)[1]]
        clusters = KMeans(classes, n_init=10, random_state=seed).fit(own.numpy())
        self.register_buffer("centres", torch.from_numpy(clusters.cluster_centers_))
        self.of_real = torch.full((len(kept),), -1)
        self.of_real[kept] = torch.from_numpy(clusters.labels_).long()

    def _scaled(self, shapes: torch.Tensor) -> torch.Tensor:
        """[clip, speaker, term]."""
        return squashed(shapes[:, None], self.middles, self.spreads)

    def forward(self, waveforms: torch.Tensor) -> torch.Tensor:
        """Logits [clip, class]. A generated clip has no speaker, so it may be any of them."""
        with torch.autocast(waveforms.device.type, enabled=False):  # bfloat16 would round pitch to half semitones.
            distances = (self._scaled(self.pitch(waveforms.float()))[:, :, None] - self.centres).square().sum(3)
        return (-distances).logsumexp(1)
