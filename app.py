"""Start with `streamlit run app.py`, or `genlab app`."""

from genlab.ui.main import show_app

show_app()
