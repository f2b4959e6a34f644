"""Measuring one set of lists: protocols, held-out truth and metrics.

Comparing sets of lists, and saying how sure a difference is, is the job of `core.evidence`.
"""
