"""Wundt's dashboard: `streamlit run app.py`."""

import streamlit as st

from pages.ui import server


def main() -> None:
    from pages.ui import shell  # Not at the top, so that the server listens while the engine loads.

    shell.run()


app = st.App(main, routes=server.ROUTES, middleware=server.MIDDLEWARE, lifespan=server.lifespan)
