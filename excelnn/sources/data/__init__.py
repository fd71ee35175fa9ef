"""Samples from the user's own files: tables, and folders of pictures."""

from pathlib import Path

from excelnn.lesson import Data
from excelnn.maths.model import Model
from excelnn.sources.data.options import DataOptions


def load_data(
    path: Path,
    model: Model,
    options: DataOptions,
    *,
    seed: int = 0,
    fresh: bool = False,
    labelled: bool = False,
) -> Data:
    raise NotImplementedError


def data_for_model(path: Path, model: Model, *, target: str | None = None, scale: str | None = None) -> Data:
    """Samples for a trained model: all of them, in the file's order, and scaled only on request."""
    return load_data(path, model, DataOptions(shuffle=False))
