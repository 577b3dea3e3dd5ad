"""The Streamlit pages. They frame the grid, which talks to the API by itself."""
