"""Judging lists: protocols and metrics."""
