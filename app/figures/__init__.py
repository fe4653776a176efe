"""Plotly figures, free of Streamlit."""
