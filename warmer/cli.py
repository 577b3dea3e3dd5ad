"""The `warmer` command."""

import itertools
import json
import os
import sys
from pathlib import Path
from typing import Annotated

import typer

import warmer
from warmer import Collection, Hit, NotFoundError, WarmerError
from warmer.options import GRAPHS, METHODS
from warmer.terminal import counted, printable, progress_bar, report_indexed, say

cli = typer.Typer(
    help="Find pictures by saying warmer and colder.\n\n"
    "`warmer FOLDER` indexes a folder and opens the app; `warmer` alone opens the start page.",
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)

Folder = Annotated[str, typer.Argument(metavar="FOLDER", help="A folder of pictures and videos.")]
Models = Annotated[
    list[str] | None,
    typer.Option(
        "--model", metavar="NAME", help="A Hugging Face model's name or folder. Repeat to fuse several."
    ),
]


@cli.command("open")
def open_app(
    folder: Annotated[
        str | None, typer.Argument(metavar="[FOLDER]", help="Leave out for the start page.")
    ] = None,
    port: Annotated[
        int | None, typer.Option(min=0, max=65535, help="By default 8501, or the next free one.")
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open a browser tab.")] = True,
    host: Annotated[
        str, typer.Option(help="The address to serve on. Any but loopback needs a token.")
    ] = "127.0.0.1",
    model: Models = None,
) -> None:
    """Index what is new and open the app. This is the default command."""
    from warmer.web.server import serve

    serve(folder, model or [], host, port, browser)


@cli.command()
def index(folder: Folder, model: Models = None) -> None:
    """Index what is new or changed in a folder."""
    _index(folder, model).close()


def _index(folder: str, models: list[str] | None) -> Collection:
    with progress_bar() as report:
        collection = warmer.index(folder, models, progress=report)
    report_indexed(collection)
    return collection


def _open(folder: str) -> Collection:
    """Index on first use only: looking for changes every time would slow each search."""
    try:
        collection = warmer.open(folder)
    except NotFoundError:
        return _index(folder, None)
    if collection.is_unfinished:
        say("Only part of this folder is indexed so far; `warmer index` completes it.")
    return collection


@cli.command()
def search(
    folder: Folder,
    text: Annotated[
        list[str] | None, typer.Argument(metavar="[TEXT]", help="Words that describe it.")
    ] = None,
    like: Annotated[
        list[str] | None, typer.Option(metavar="IMAGE", help="An example: a file or an id.")
    ] = None,
    unlike: Annotated[
        list[str] | None, typer.Option(metavar="IMAGE", help="An example of what is wrong.")
    ] = None,
    avoid: Annotated[
        list[str] | None, typer.Option(metavar="WORDS", help="Words to steer away from.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, metavar="N", help="How many results.")] = 20,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object a line.")] = False,
    subfolder: Annotated[
        str | None, typer.Option("--in", metavar="SUBFOLDER", help="Only from here.")
    ] = None,
    since: Annotated[str | None, typer.Option(metavar="DATE", help="As 2024, 2024-06 or 2024-06-30.")] = None,
    until: Annotated[str | None, typer.Option(metavar="DATE", help="Inclusive.")] = None,
    media: Annotated[str | None, typer.Option(metavar="TYPE", help="picture or video.")] = None,
    method: Annotated[str, typer.Option(metavar="NAME", help=", ".join(METHODS))] = "lgc",
    graph: Annotated[str, typer.Option(metavar="NAME", help=", ".join(GRAPHS))] = "b-matching",
) -> None:
    """Print the best matches for words, examples or both. With neither, print a varied sample."""
    with _open(folder) as collection:
        hits = collection.find(
            " ".join(text or []),
            like=_examples(like),
            unlike=_examples(unlike),
            count=top,
            **{"avoid": avoid, "folder": subfolder, "since": since, "until": until, "media": media},
            **{"method": method, "graph": graph},
        )
    if not hits:
        say("Nothing matches.")
    for hit in hits:
        line = _json_line(hit) if as_json else _path_line(hit)
        sys.stdout.buffer.write(os.fsencode(printable(line) if sys.stdout.isatty() else line) + b"\n")


def _examples(names: list[str] | None) -> list[Path | str]:
    """On a command line, a file in the working directory comes before an id."""
    return [Path(name) if os.path.isfile(name) else name for name in names or []]  # noqa: PTH113 (never raises)


def _path_line(hit: Hit) -> str:
    time_mark = "" if hit.start is None else hit.id[hit.id.rindex("#") :]
    return f"{hit.path or hit.id}{time_mark}"


def _json_line(hit: Hit) -> str:
    fields = {"id": hit.id, "score": hit.score, "path": hit.path, "start": hit.start, "stop": hit.stop}
    return json.dumps({name: value for name, value in fields.items() if value is not None}, default=str)


@cli.command()
def evaluate(
    folder: Folder,
    labels: Annotated[
        Path | None, typer.Option(help="A table of items and labels. Default: a folder a class.")
    ] = None,
    method: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Repeat for several. Default: all.")
    ] = None,
    user: Annotated[str, typer.Option(metavar="KIND", help="careful, hasty or fallible.")] = "careful",
    searches: Annotated[int, typer.Option(metavar="N")] = 30,
    pages: Annotated[int, typer.Option(metavar="N", help="Pages marked in each search.")] = 5,
    page_size: Annotated[int, typer.Option(metavar="N")] = 10,
    k: Annotated[int, typer.Option("--k", min=1, metavar="N", help="The rank for precision.")] = 50,
    plot: Annotated[
        Path | None, typer.Option(help="A .png, .svg or .pdf. Default: learning-curves.png.")
    ] = None,
    trec: Annotated[Path | None, typer.Option(help="A new folder for TREC run files and qrels.")] = None,
) -> None:
    """Compare the methods with a simulated user, on pictures whose classes are known."""
    if plot and plot.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise WarmerError(f"The plot {plot} must be a .png, .svg or .pdf file.")
    if taken := next((path for path in (plot, trec) if path and _is_in_use(path)), None):
        raise WarmerError(f"{taken} already exists: choose a new name.")
    with _open(folder) as collection, progress_bar() as report:
        result = collection.evaluate(
            labels,
            methods=method,
            user=user,
            searches=searches,
            pages=pages,
            page_size=page_size,
            progress=report,
        )
    if result.unmatched:
        say(f"{counted(len(result.unmatched), 'row')} matched no item, such as {result.unmatched[0]!r}.")
    print(f"{'method':12}{'AP':>8}{f'P@{k}':>8}{'infAP':>8}")
    for name, scores in result.scores(k).items():
        print(f"{name:12}" + "".join(f"{score:8.3f}" for score in scores.values()))
    names = (
        Path(f"learning-curves{f'-{number}' if number > 1 else ''}.png") for number in itertools.count(1)
    )
    result.plot(plot := plot or next(name for name in names if not name.exists()))
    say(f"Drew the learning curves in {plot}.")
    if trec:
        result.write_trec(trec)


def _is_in_use(path: Path) -> bool:
    return any(path.iterdir()) if path.is_dir() else path.exists()


def main() -> None:
    arguments = sys.argv[1:]
    if not arguments or arguments[0] not in ("open", "index", "search", "evaluate", "-h", "--help"):
        arguments.insert(0, "open")
    try:
        cli(arguments, prog_name="warmer")
    except WarmerError as error:
        say(f"warmer: {error}")
        sys.exit(1)
    except OSError as error:
        say(f"warmer: {error.filename or 'error'}: {error.strerror or error}")
        sys.exit(1)
