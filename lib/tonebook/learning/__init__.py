"""Experiments on how tone comes and goes in training: they train models, and probe them."""
