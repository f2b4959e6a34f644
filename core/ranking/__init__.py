"""From (histories, candidates, scores, item tables) to lists.

A rule is a base score, plus signals that are each weighted by a dial, plus a way of picking K
items. Nothing here knows of the cache, the dataset or held-out rows, so it can run in production.
"""
