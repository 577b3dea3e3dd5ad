"""Progress and messages for the command line. They go to stderr, which leaves stdout to results."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from rich import progress as bars
from rich.console import Console

from warmer import Collection, Progress

LOG_EVERY = 10  # seconds between lines when stderr is no terminal


def printable(text: str) -> str:
    """Control characters and invalid bytes in a file name would otherwise act on the terminal."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff]", lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def blend(weights: dict[str, float]) -> str:
    """Methods with their shares, the largest first."""
    ranked = sorted(weights.items(), key=lambda pair: -pair[1])
    parts = [
        (name.replace("_", " ").replace("svm", "SVM"), share) for name, share in ranked if share >= 0.005
    ]
    return parts[0][0] if len(parts) == 1 else ", ".join(f"{name} {share:.0%}" for name, share in parts)


def report_indexed(collection: Collection) -> None:
    skipped = collection.skipped()
    for path, problem in skipped.items():
        say(f"Skipped {path}: {problem}")
    left_out = f", {counted(len(skipped), 'file')} skipped" if skipped else ""
    say(f"{counted(len(collection), 'item')} ready to search{left_out}.")


def amount(progress: Progress) -> str:
    if not progress.total:
        return ""
    if progress.unit == "bytes":
        return f"{progress.done / 1e6:,.0f} of {progress.total / 1e6:,.0f} MB"
    return f"{progress.done:,} of {progress.total:,} {progress.unit}"


@contextmanager
def progress_bar() -> Iterator[Callable[[Progress], None]]:
    console, started = Console(stderr=True), time.monotonic()
    display = bars.Progress(
        bars.TextColumn("{task.description}", markup=False),
        bars.BarColumn(),
        bars.TextColumn("{task.fields[amount]}"),
        bars.TimeRemainingColumn(),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    task, stage, logged = display.add_task("", total=None, amount=""), ("", 0), ("", 0.0)

    def report(progress: Progress) -> None:
        nonlocal task, stage, logged
        if (progress.stage, progress.total) != stage:
            display.remove_task(task)
            task = display.add_task(printable(progress.stage), total=progress.total or None, amount="")
            stage = progress.stage, progress.total
        display.update(task, completed=progress.done, amount=amount(progress))
        is_due = logged[0] != progress.stage or time.monotonic() > logged[1]
        # Quick steps without a count stay out of a log, so that an early error is its only line.
        if not console.is_terminal and is_due and (progress.total or time.monotonic() > started + LOG_EVERY):
            say(f"{progress.stage} {amount(progress)}".strip())
            logged = progress.stage, time.monotonic() + LOG_EVERY

    with display:
        yield report
