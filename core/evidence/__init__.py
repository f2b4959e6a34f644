"""Conclusions about all users at once: is a setting better, by how much, and for whom?

`core.evaluation` measures one set of lists. This package compares such measurements, and says how
sure the comparison is: significance tests, tables, sweeps, tuning and the papers' experiments.
"""
