"""Words on the page, escaped.

Use these for anything from the analyst's data: Streamlit's own labels, captions and messages read
Markdown.
"""

from collections.abc import Iterable
from html import escape
from typing import Literal

import streamlit as st


def say(text: str, tone: Literal["plain", "lead", "takeaway", "small", "label"] = "plain") -> None:
    st.html(f'<p class="w-{tone}">{escape(text)}</p>')


def notice(text: str, tone: Literal["info", "warning", "error"] = "info") -> None:
    role = "alert" if tone == "error" else "status"
    st.html(f'<div class="w-notice w-{tone}" role="{role}">{escape(text)}</div>')


def heading(title: str, subject: str = "") -> None:
    content = f"<h1>{escape(title)}</h1><span>{escape(subject)}</span>"
    st.html(f'<header class="w-heading">{content}</header>')


def facts(pairs: Iterable[tuple[str, str]]) -> None:
    """A row of (value, what it is)."""
    cells = "".join(
        f"<div><dt>{escape(label)}</dt><dd>{escape(value)}</dd></div>" for value, label in pairs
    )
    st.html(f'<dl class="w-facts">{cells}</dl>')


def bullets(lines: Iterable[str]) -> None:
    items = "".join(f"<li>{escape(line)}</li>" for line in lines)
    st.html(f'<ul class="w-bullets">{items}</ul>')
