"""A setting with the item tables that it needs, and re-ranking with nothing else.

`contents` is a bundle in memory, and `storage` its files. `requests` reads what a caller hands
over, `answers` ranks it with `Rule.rank`, and `reranker` is the public face. All of it runs on
NumPy, SciPy and Numba alone. `core/production/` makes bundles, and applies them to tables.
"""
