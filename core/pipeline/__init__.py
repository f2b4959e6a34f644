"""Datasets on disk, and the stages that are built from them."""
