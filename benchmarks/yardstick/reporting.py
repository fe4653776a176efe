"""What the opponents' scripts share: their Optuna study, and the record of their trials."""

import json
import time
from pathlib import Path
from typing import Any

import optuna
from optuna.storages.journal import JournalFileBackend

TRIALS = "trials.jsonl"


def study_in(folder: Path, sampler: optuna.samplers.BaseSampler) -> optuna.Study:
    """Of error and log FLOPs. The processes that name one folder share it."""
    optuna.logging.set_verbosity(optuna.logging.WARNING)
    return optuna.create_study(
        storage=optuna.storages.JournalStorage(JournalFileBackend(str(folder / "study.log"))),
        sampler=sampler,
        study_name="search",
        directions=["minimize", "minimize"],
        load_if_exists=True,
    )


def report(folder: Path, number: int, error: float, flops: int, genes: dict[str, Any]) -> None:
    """Call once the trial's weights are in the folder."""
    line = {"number": number, "time": time.time(), "error": error, "flops": flops, "genes": genes}
    with (folder / TRIALS).open("a") as lines:
        lines.write(json.dumps(line) + "\n")
