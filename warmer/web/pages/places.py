"""Where the user is lives in the address, so that a reload, a second tab or a bookmark leads back there."""

import streamlit as st

from warmer import Search
from warmer.web.library import Entry


def go_to(entry: Entry | None = None, search: Search | int | None = None, **more: str | int) -> None:
    place = {"collection": entry and entry.key, "search": search.id if isinstance(search, Search) else search}
    st.query_params.from_dict({name: str(value) for name, value in (place | more).items() if value})


def as_id(text: str) -> int | None:
    return int(text) if text.isdecimal() and len(text) < 16 else None
