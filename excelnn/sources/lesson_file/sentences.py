"""A lesson on text: its sentences are in the lesson file, or in a text file."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import Data
from excelnn.maths.model import Model
from excelnn.phrases import key_path, shown
from excelnn.sources.lesson_file.inline import inline_data
from excelnn.sources.lesson_file.schema import DataSection
from excelnn.sources.text.corpus import Corpus, layer_keys
from excelnn.sources.text.splitting import pieces, usual_split

_FOR_TEXT = {"sentences", "path", "split", "positions", "held_out", "shuffle", "max_samples"}


def read_corpus(section: DataSection, model: Any, folder: Path) -> Corpus | None:
    """None, if the samples are not text. `model` has the keys of `[model]`, not checked yet."""
    first = next(iter(layer_keys(model)), {})
    padded, given = first.get("mask_zero") is True, section.model_fields_set
    if not (section.sentences or (section.path and first.get("type") == "embedding")):
        if first and (stray := given & {"split", "positions"}):
            raise ExcelnnError(
                f"data.{min(stray)} is for text, which needs data.sentences or a "
                "text file, and an embedding as the first layer. Give those, or remove it."
            )
        return None
    own_answers = {"y", "classes", "outputs"} if section.sentences and section.y is not None else set()
    if stray := given - _FOR_TEXT - own_answers:
        raise ExcelnnError(
            f"data.{min(stray)} does not go with text, whose answers are its words. Remove it."
        )
    if section.sentences:
        return _written(section, padded)
    from excelnn.sources.text.text_file import read_text  # late, as a plain build needs no reader

    return read_text(folder / str(section.path), section, padded=padded)


def _written(section: DataSection, padded: bool) -> Corpus:
    written, predicts = section.sentences or (), section.y is None
    split = section.split or usual_split("\n".join(written))
    sentences = [pieces(each, split) for each in written]
    positions = section.positions or min(max(map(len, sentences)) - predicts, limits.POSITIONS)
    for at, sentence in enumerate(sentences):
        place = key_path("data.sentences", at)
        if len(sentence) <= predicts:
            least = f"two {split}: one to read, and one to predict" if predicts else "some text"
            raise ExcelnnError(f"{place} is {shown(written[at])}. Give it at least {least}.")
        if not predicts:  # its answer holds for the whole of it, so it cannot be cut
            limits.within(len(sentence), positions, f"{split.capitalize()} in {place}", "Shorten it.")
    return Corpus(sentences, "data.sentences", split, positions, padded=padded, predicts_words=predicts)


def text_data(corpus: Corpus, section: DataSection, model: Model, seed: int) -> Data:
    if corpus.predicts_words:
        return corpus.data(model, section.in_order(), seed)
    y = section.y
    if model.stages[-1].output.is_sequence and isinstance(y, list) and len(y) == len(corpus.sentences):
        y = [_filled(at, y[at], len(each), corpus.positions) for at, each in enumerate(corpus.sentences)]
    numbered = section.model_copy(update={"x": corpus.rows.tolist(), "y": y})
    return replace(inline_data(numbered, model, seed), vocabulary=corpus.vocabulary)


def _filled(at: int, answers: Any, words: int, positions: int) -> list[Any]:
    """The padding's answers count for nothing, so any will do."""
    if not isinstance(answers, list) or len(answers) != words:
        raise ExcelnnError(
            f"The last layer answers at each position, so {key_path('data.y', at)} needs a list of {words} "
            'answers, one for each word. Or put { type = "global_average_pool" } before that layer.'
        )
    return [*answers, *answers[-1:] * (positions - words)]
