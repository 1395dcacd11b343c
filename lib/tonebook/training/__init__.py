"""The one training loop, its checkpoints, and the two ways to train a wav2vec2 with it."""
