"""Surprise, familiarity and the curiosity curve (Fu & Niu)."""
