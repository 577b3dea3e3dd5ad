"""The command that makes a collection of a user's own embeddings."""

from typing import Annotated

import typer

from warmer.opening import import_vectors
from warmer.terminal import progress_bar, report_indexed


def import_file(
    store: Annotated[str, typer.Argument(metavar="STORE", help="A folder for the collection, new or not.")],
    file: Annotated[
        str, typer.Argument(metavar="FILE", help="A .npy or Parquet file, or a folder of Parquet files.")
    ],
    ids: Annotated[
        str | None, typer.Option(metavar="FILE", help="An id for each vector, in order. Needed for .npy.")
    ] = None,
    id_column: Annotated[str | None, typer.Option(metavar="NAME", help="The column of ids.")] = None,
    vector_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="The Parquet column of vectors.")
    ] = None,
    name: Annotated[
        str,
        typer.Option("--name", metavar="NAME", help="Another name adds a second set of vectors, to fuse."),
    ] = "vectors",
) -> None:
    """Add embeddings that you already have to a store, all or nothing."""
    with progress_bar() as report:
        collection = import_vectors(
            store, file, ids, id_column=id_column, vector_column=vector_column, name=name, progress=report
        )
    with collection:
        report_indexed(collection)
