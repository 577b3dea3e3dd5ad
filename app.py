"""`streamlit run app.py` opens Warmer's start page."""

import streamlit as st

from warmer.web.application import parts_for_streamlit_run

app = st.App(**parts_for_streamlit_run())
