"""The pages. Streamlit runs each as a script; `compare_results` and the like are its parts."""
