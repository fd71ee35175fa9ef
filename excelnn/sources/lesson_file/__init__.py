"""Reading a lesson file. docs/lesson-file.md describes its keys."""

from pathlib import Path
from typing import Any, TypeVar, Unpack

from pydantic import BaseModel, ValidationError

from excelnn.errors import ExcelnnError
from excelnn.lesson import Data, Lesson, Sheets
from excelnn.maths.losses import LOSS_AFTER
from excelnn.phrases import suggestion
from excelnn.sources.data import find_samples
from excelnn.sources.data.options import DataFlags
from excelnn.sources.data.own_targets import with_own_targets
from excelnn.sources.data.prepare import prepare
from excelnn.sources.lesson_file.complaints import complaint
from excelnn.sources.lesson_file.document import read_document
from excelnn.sources.lesson_file.inline import inline_data
from excelnn.sources.lesson_file.pad import read_pad
from excelnn.sources.lesson_file.schema import OPTIONAL, TOPICS, DataAlone, LessonFile
from excelnn.sources.lesson_file.sentences import read_corpus, text_data
from excelnn.sources.lesson_file.weights import starting_weights
from excelnn.sources.text.corpus import Corpus

_SOURCES = ("x", "pictures", "sentences", "path")
_FOR_TABLES = ("target", "columns", "header", "decimal", "sheet", "fill_gaps")

Schema = TypeVar("Schema", bound=BaseModel)


def read_lesson(
    path: Path, data: Path | None = None, keys: dict[str, object] | None = None, **flags: Unpack[DataFlags]
) -> Lesson:
    """`data` takes the place of the whole `[data]` section; `keys` and `flags`, of those keys in it."""
    try:
        document = read_document(path)
        section = _for_other_data(document, data) if data else document.get("data", {})
        if isinstance(section, dict):
            section |= {key: value for key, value in flags.items() if value is not None}
            section |= keys or {}
        document["data"] = section
        folder = Path() if data else path.parent
        corpus = read_corpus(_validated(DataAlone, {"data": section}).data, document.get("model"), folder)
        if corpus and "model" in document:
            document["model"] = corpus.fitted(document["model"])
        file = _validated(LessonFile, document)
        _check_loss(file)
        _check_notes(file)
        weights = starting_weights(file)
        samples = _data(file, corpus, folder)
        notes = {topic: note.strip() for topic, note in file.notes.items()}
        title, pad = file.title.strip() or path.stem, read_pad(file, samples)
        return Lesson(
            title,
            file.model,
            file.train,
            samples,
            weights,
            notes,
            seed=file.seed,
            pad=pad,
            sheets=_sheets(file),
        )
    except ExcelnnError as error:
        raise ExcelnnError(f"{path}: {error}") from error


def _for_other_data(document: dict[str, Any], data: Path) -> dict[str, Any]:
    """The keys of `[data]`. An autoencoder stays one."""
    own = document["data"] if isinstance(document.get("data"), dict) else {}
    if "sentences" in own:
        document.pop("weights", None)  # they are for other words
    return {"path": str(data)} | ({"y": "x"} if own.get("y") == "x" else {})


def _validated(schema: type[Schema], document: dict[str, Any]) -> Schema:
    try:
        return schema.model_validate(document)
    except ValidationError as error:
        raise ExcelnnError(complaint(error, document)) from error


def _check_loss(file: LessonFile) -> None:
    if file.train and not file.model.loss:
        loss = LOSS_AFTER.get(file.model.last_activation, "mse")
        raise ExcelnnError(
            f'model.loss is missing, and training needs it. Add loss = "{loss}" under [model].'
        )


def _check_notes(file: LessonFile) -> None:
    sheets = [*(layer.name for layer in file.model.layers), *TOPICS]
    for topic in file.notes:
        if topic not in sheets:
            raise ExcelnnError(f"notes.{topic} names no sheet. {suggestion(topic, sheets)}")


def _sheets(file: LessonFile) -> Sheets:
    layers = [inner.layer.name for stage in file.model.stages for inner in stage.walk()]
    # Without a run, the weights and the rate are typed on the sheets that use them.
    typed_on = [] if file.train and file.train.epochs else [*layers, "update"]
    for topic in file.sheets.omit:
        if topic in typed_on or (topic in TOPICS and topic not in OPTIONAL):
            raise ExcelnnError(
                f"sheets.omit has {topic}, but the workbook needs that sheet. Take it off the list."
            )
        if topic not in (*layers, *OPTIONAL):
            raise ExcelnnError(
                f"sheets.omit has {topic}, which names no sheet. {suggestion(topic, [*layers, *OPTIONAL])}"
            )
    return Sheets(file.sheets.omit, file.sheets.decimals)


def _data(file: LessonFile, corpus: Corpus | None, folder: Path) -> Data:
    section = file.data
    given = section.model_fields_set
    sources = [f"data.{key}" for key in _SOURCES if key in given]
    if not sources:
        raise ExcelnnError(
            "There are no samples. Give x, pictures, sentences or path under [data], or use --data."
        )
    if len(sources) > 1:
        raise ExcelnnError(f"{' and '.join(sources)} each give the samples. Keep one of them.")
    if corpus:
        return text_data(corpus, section, file.model, file.seed)
    is_sequence = file.model.stages[0].input.is_sequence
    if section.path and not is_sequence:
        return _from_files(file, folder / section.path)
    if is_sequence and section.x is None:
        raise ExcelnnError(
            "This model takes a series of numbers, which is not read from files or pictures. "
            "Write it in the lesson file, as x and y under [data]."
        )
    if stray := next((key for key in _FOR_TABLES if key in given), None):
        raise ExcelnnError(
            f"data.{stray} is for a table, but the samples are in the lesson. Remove it, or name a table."
        )
    if file.train and section.y is None:
        raise ExcelnnError(
            "data.y is missing, and training needs it. Give an answer for each sample, or remove [train]."
        )
    return inline_data(section, file.model, file.seed)


def _from_files(file: LessonFile, path: Path) -> Data:
    section, model = file.data, file.model
    if section.y not in (None, "x"):
        raise ExcelnnError("data.y does not go with data.path. Name the answers' column in data.target.")
    if section.y and (section.target or section.target_unit):
        raise ExcelnnError(
            'data.y is "x", so each sample is its own target. Remove data.target or data.target_unit, '
            "and list the inputs in data.columns."
        )
    fresh = not any("kernel" in layer.model_fields_set for layer in file.weights.values())
    if file.weights or section.target_unit:  # the author's own numbers suit the data as it is
        as_it_is = {"target_unit": section.target_unit or 1.0, "fill_gaps": bool(section.fill_gaps)}
        section = section.model_copy(update=as_it_is)
    found = find_samples(path, model, section, labelled=bool(file.train) and not section.y)
    if not section.y:
        return prepare(found, model, section, seed=file.seed, fresh=fresh)
    return with_own_targets(
        prepare(found.without_answers(), model, section, seed=file.seed, fresh=fresh), model
    )
