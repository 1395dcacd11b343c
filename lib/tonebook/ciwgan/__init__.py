"""A generative network that learns categories from raw audio, and the measures of what it learnt."""
