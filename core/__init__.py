"""Wundt's engine."""
