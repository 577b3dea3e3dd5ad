"""Where the user is lives in the address, so that a reload, a second tab or a bookmark leads back there."""

import streamlit as st

from warmer import Search
from warmer.web.library import Entry


def go_to(entry: Entry | None = None, search: Search | int | None = None) -> None:
    place = {"collection": entry and entry.key, "search": search.id if isinstance(search, Search) else search}
    st.query_params.from_dict({name: str(value) for name, value in place.items() if value})
