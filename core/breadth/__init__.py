"""The yardsticks of breadth: regions of the embedding space, and main labels."""
