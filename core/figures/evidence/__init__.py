"""Figures and tables for the evidence about all users."""

from pathlib import Path

STYLESHEET = Path(__file__).with_name("evidence.css").read_text(encoding="utf-8")
