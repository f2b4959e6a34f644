"""A live A/B test: how large it must be, and what its logs say."""
