"""Start with `streamlit run app.py`, or `genlab app`."""

from genlab.ui.app import show_app

show_app()
