"""Samples from the user's own files: tables, and pictures. docs/own-data.md says how they are read."""

from pathlib import Path

from excelnn.errors import ExcelnnError
from excelnn.files import reading
from excelnn.maths.model import Model
from excelnn.phrases import shown
from excelnn.sources.data.found import PICTURE_SUFFIXES, Found
from excelnn.sources.data.options import DataOptions


def given_options(
    target: str | None = None, scale: str | None = None, decimal: str | None = None, split: str | None = None
) -> DataOptions:
    """From --target, --scale and --decimal. The first two are checked where they are used."""
    if split:
        raise ExcelnnError(
            "--split is for a text file, and for a model that begins with an embedding. Remove it."
        )
    if decimal not in (None, ".", ","):
        raise ExcelnnError(f'The decimal mark (--decimal) is {shown(decimal)}. Give "." or ",".')
    return DataOptions.model_construct(target=(target,) if target else (), scale=scale, decimal=decimal)


def find_samples(path: Path, model: Model | None, options: DataOptions, labelled: bool) -> Found:
    """With no model, the samples keep the shape that suits them."""
    # The readers are imported late: a lesson with its samples inline needs neither.
    with reading(path):
        path.stat()
        if not path.is_dir() and path.suffix.lower() not in PICTURE_SUFFIXES:
            from excelnn.sources.data.from_table import table_samples

            return table_samples(path, model, options, labelled)
        if options.target:
            raise ExcelnnError(
                f"{path} holds pictures, whose classes are their folders. Leave out the target."
            )
        from excelnn.sources.data.from_pictures import picture_samples

        return picture_samples(path, model, labelled)
