"""Time a search through Python, the command line, HTTP and the browser.

    python -m benchmarks.interfaces FOLDER         an indexed folder of pictures
    python -m benchmarks.interfaces --items N      N synthetic vectors of 768 dimensions

The searches that it makes are deleted again.
"""

import argparse
import re
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

import httpx2
import numpy as np
import psutil
from playwright.sync_api import sync_playwright

import warmer

WARMER = [sys.executable, "-m", "warmer"]

# Each ends when the frame that shows the outcome has been drawn.
IN_BROWSER = """async () => {
    const nodes = [...document.querySelectorAll("*")];
    const app = nodes.map((node) => node.shadowRoot?.querySelector(".app")).find(Boolean);
    const frame = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    const timed = async (action, isDone) => {
        await new Promise((done) => setTimeout(done, 100));
        const started = performance.now();
        action();
        do await frame(); while (!isDone());
        return performance.now() - started;
    };
    const key = {key: "Enter", bubbles: true};
    const enter = () => document.body.dispatchEvent(new KeyboardEvent("keydown", key));
    const isLoaded = () => [...app.querySelectorAll(".tile img")].every((image) => image.complete);
    const [marks, pages] = [[], []];
    for (let page = 2; page < 12; page++) {
        for (const tile of [...app.querySelectorAll(".tile")].slice(0, 3))
            marks.push(await timed(() => tile.click(), () => tile.dataset.verdict));
        pages.push(await timed(enter, () => app.dataset.page == page && isLoaded()));
    }
    return [marks, pages];
}"""


def show(name: str, milliseconds: list[float]) -> None:
    print(f"{name:44}{median(milliseconds):8.0f} ms   (worst {max(milliseconds):.0f})", flush=True)


def clock(name: str, action: Callable[[], object], times: int = 10) -> None:
    taken = []
    for _ in range(times):
        started = time.perf_counter()
        action()
        taken.append(1000 * (time.perf_counter() - started))
    show(name, taken)


def synthetic(store: Path, count: int) -> None:
    """Clusters of 500 in a space of 64 dimensions, turned into 768 with a little noise."""
    random = np.random.default_rng(0)
    centres, turn = random.normal(size=(count // 500 + 2, 64)), random.normal(size=(64, 768))
    vectors = np.empty((count, 768), np.float16)
    for rows in np.array_split(np.arange(count), count // 20_000 + 1):
        points = centres[rows % len(centres)] + 0.8 * random.normal(size=(len(rows), 64))
        vectors[rows] = points @ turn + random.standard_normal((len(rows), 768), np.float32)
    ids = [f"{row % 101}/{row}" for row in range(count)]
    clock("Python: from_vectors", lambda: warmer.from_vectors(store, vectors, ids).close(), 1)


def in_python(place: Path, example: str) -> None:
    def first_page() -> None:
        with warmer.open(place) as collection:
            collection.search(like=example).next_page()

    clock("Python: open, and the first page", first_page, 3)
    with warmer.open(place) as collection:
        search = collection.search(like=example)
        search.next_page()

        def one_round() -> None:
            page = search.page(search.page_count)
            search.mark(relevant=page[:12], irrelevant=page[12:])
            search.next_page()

        clock("Python: mark 24, next page", one_round)
        for name in ("doubtful", "rest", "map"):
            clock(f"Python: {name}", getattr(search, name), 3)
        listed = [hit.id for hit in collection.find(like=example, count=1000)]
        clock(f"Python: rerank {len(listed):,} items", lambda: collection.rerank(listed), 5)
        scores = {item: float(-place) for place, item in enumerate(listed[:300])}
        clock("Python: triage from 300 scores", lambda: collection.triage(scores, 1000), 3)
        if len(collection) >= 100_000:
            search.mark(relevant=(best := search.ranking(760))[:380], irrelevant=best[380:])
            clock("Python: the same round after 1,000 marks", one_round)
            search = collection.search(like=example, folder=collection.ids()[-1].partition("/")[0])
            clock("Python: first page with a 1% filter", search.next_page, 1)
            clock("Python: a round with a 1% filter", one_round)


def on_command_line(place: Path, example: str, reads_text: bool) -> None:
    def command(*arguments: object) -> Callable[[], object]:
        return lambda: subprocess.run([*WARMER, *map(str, arguments)], check=True, capture_output=True)

    clock("Command line: --help", command("--help"), 5)
    clock("Command line: search --like", command("search", place, "--like", example), 5)
    if reads_text:
        clock("Command line: search by words", command("search", place, "a red apple"), 3)


def on_server(place: Path, example: str, reads_text: bool) -> None:
    with subprocess.Popen([*WARMER, str(place), "--no-browser"], stderr=subprocess.PIPE, text=True) as server:
        assert server.stderr
        try:
            [(origin, key)] = re.findall(r"(http\S+)/\?collection=(\w+)", server.stderr.readline())
            http = httpx2.Client(
                base_url=f"{origin}/api/collections/{key}/searches", timeout=120, trust_env=False
            )
            searches = str(http.base_url).rstrip("/")
            if reads_text:
                clock("HTTP: start a search by words", lambda: http.post(searches, json={"text": "a pear"}))
            search = http.post(searches, json={"like": [example]}).json()["id"]
            page = http.post(f"{search}/pages").json()["items"]

            def one_round() -> None:
                http.post(f"{search}/marks", json={"relevant": page[:12], "irrelevant": page[12:]})
                page[:] = http.post(f"{search}/pages").json()["items"]

            clock("HTTP: mark 24, next page", one_round)
            search = http.post(searches, json={"like": [example]}).json()["id"]
            in_browser(f"{origin}/?collection={key}&search={search}")
            memory = psutil.Process(server.pid).memory_info().rss
            print(f"The server itself holds {memory / 1e9:.2f} GB")
        finally:
            server.terminate()


def in_browser(url: str) -> None:
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1440, "height": 900})
        page.goto(url)
        page.wait_for_selector(".tile")
        marks, pages = page.evaluate(IN_BROWSER)
    show("Browser: click to mark", marks)
    show("Browser: Enter to the next page, drawn", pages)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, nargs="?")
    parser.add_argument("--items", type=int, default=1000)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        place = given.folder or Path(scratch)
        if not given.folder:
            synthetic(place, given.items)
        with warmer.open(place) as collection:
            example, earlier = collection.ids()[0], {summary.id for summary in collection.searches()}
            in_python(place, example)
            on_command_line(place, example, collection.reads_text)
            on_server(place, example, collection.reads_text)
            for search in {summary.id for summary in collection.searches()} - earlier:
                collection.resume(search).delete()


if __name__ == "__main__":
    main()
