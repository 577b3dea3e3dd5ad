"""Streamlit components whose code is in `static/`."""

from functools import cache
from typing import Any

import streamlit as st

# The code is served as plain modules, which Streamlit's own loader cannot follow.
LOADER = """
const module = await import(`${location.origin}/assets/%s.js`);
export default module.default;
"""


@cache
def component(name: str) -> Any:
    return st.components.v2.component(f"warmer_{name.replace('/', '_')}", js=LOADER % name)
