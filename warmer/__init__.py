"""Find pictures by saying warmer and colder.

>>> photos = warmer.index("~/Pictures")
>>> search = photos.search(text="red boat")
>>> page = search.next_page(24)
>>> search.mark(relevant=[page[0].id], irrelevant=[page[1].id])
"""

from warmer.imports import own_packages

with own_packages():
    from index.errors import NotFoundError, WarmerError
    from index.progress import Progress
    from warmer import demo
    from warmer.collection import Collection
    from warmer.hits import Hit, Region
    from warmer.jobs.job import Job
    from warmer.jobs.results import Prediction
    from warmer.lists.eeg_scores import score_eeg
    from warmer.lists.gathering import rerank
    from warmer.lists.ranked import RankedList
    from warmer.opening import from_vectors, index, open
    from warmer.searching import Search

__all__ = [
    "Collection",
    "Hit",
    "Job",
    "NotFoundError",
    "Prediction",
    "Progress",
    "RankedList",
    "Region",
    "Search",
    "WarmerError",
    "demo",
    "from_vectors",
    "index",
    "open",
    "rerank",
    "score_eeg",
]
