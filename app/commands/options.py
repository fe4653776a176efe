"""Arguments and options that several commands take."""

import time
from typing import Annotated

from typer import Argument, Option

BEGAN = time.monotonic()
"""When the command started, near enough. Budgets in minutes count from here."""

RunId = Annotated[int, Argument(metavar="RUN", help="A run's number, from `runs`.")]
ModelId = Annotated[
    int, Argument(metavar="MODEL", help="A model's number, from `front` or `pick`.")
]
Limits = Annotated[
    list[str] | None,
    Option("--limit", help="A highest value, such as flops=5e6 or params=50k. May be repeated."),
]
Minutes = Annotated[float | None, Option(help="Wall-clock time to spend.  [default: 2]")]
Workers = Annotated[int | None, Option(help="Training processes.  [default: one a core or GPU]")]
Device = Annotated[str | None, Option(help="auto, cpu, cuda or mps.  [default: auto]")]
Cluster = Annotated[
    str | None, Option(metavar="ADDRESS", help="Train on the workers of this Dask scheduler.")
]
Epochs = Annotated[float | None, Option(help="Passes over the data, for --minutes.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace earlier results.")]
Detach = Annotated[bool, Option("--detach", help="Return at once; the run goes on by itself.")]
