"""Sentences as word numbers, and a model fitted to them."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from excelnn import limits
from excelnn.errors import ExcelnnError
from excelnn.lesson import PADDING, Data, Remark, Samples
from excelnn.maths.blocks import Floats
from excelnn.maths.model import Model
from excelnn.phrases import shown
from excelnn.sources.data.options import DataOptions, Split
from excelnn.sources.data.prepare import split_samples


class Corpus:
    def __init__(
        self,
        sentences: Sequence[tuple[str, ...]],
        place: str,
        split: Split,
        positions: int,
        *,
        padded: bool = False,
        predicts_words: bool = True,
        remarks: Sequence[Remark] = (),
    ) -> None:
        """It is `padded` anyway if some sentence leaves a position empty. `place` is for messages."""
        self.positions, self.predicts_words, self.remarks = positions, predicts_words, list(remarks)
        self.split = split
        self._length = positions + predicts_words
        # Each part begins with the last word of the one before, so that every word is still predicted.
        self.sentences = [
            sentence[start : start + self._length]
            for sentence in sentences
            for start in range(0, len(sentence) - predicts_words, positions)
        ]
        if cut := sum(len(sentence) > self._length for sentence in sentences):
            self.remarks.append(Remark("text_cut", {"count": cut, "length": self._length}))
        self.padded = padded or any(len(sentence) < self._length for sentence in self.sentences)
        self.words = tuple(dict.fromkeys(word for sentence in sentences for word in sentence))
        self._check(place, split)

    def _check(self, place: str, split: Split) -> None:
        letters = ', or split it into letters (--split letters, or split = "letters")' * (split == "words")
        shorter = f"Use a shorter text, or one that repeats itself more{letters}."
        limits.within(len(self.words), limits.TEXT_WORDS, f"Different {split} in {place}", shorter)
        limits.within(len(self.sentences), limits.ROWS, f"Sentences in {place}", "Use a shorter text.")
        longest = max(self.words, key=len)
        what = f"Letters in the word {shown(longest)} of {place}"
        limits.within(len(longest), limits.NAME_LENGTH, what, f"Put spaces between the words{letters}.")
        if self.predicts_words and not self.words[1:]:
            raise ExcelnnError(f"{place} has only {shown(longest)}, so there is nothing to learn. Add text.")

    @property
    def vocabulary(self) -> tuple[str, ...]:
        """By number: the padding, if there is any, and then the words in order of first appearance."""
        return (PADDING,) * self.padded + self.words

    @property
    def rows(self) -> Floats:
        """Each sentence's numbers, then its padding."""
        number = {word: at for at, word in enumerate(self.words, self.padded)}
        rows = np.zeros((len(self.sentences), self._length))
        for row, sentence in zip(rows, self.sentences, strict=True):
            row[: len(sentence)] = [number[word] for word in sentence]
        return rows

    def fitted(self, model: Any) -> Any:
        """The keys of `[model]`, with the sizes that follow from the text. Faulty keys pass as they are."""
        if not (layers := layer_keys(model)):
            return model
        if layers[0].get("type") != "embedding":
            raise ExcelnnError(
                "The samples are sentences, so the first layer must turn words into numbers. "
                'Begin model.layers with { type = "embedding", output_dim = 4 }.'
            )
        layers[0] |= {"input_dim": len(self.vocabulary), "mask_zero": self.padded}
        dense = [each for each in layers if each.get("type") == "dense"]
        if dense and self.predicts_words:
            dense[-1]["units"] = len(self.vocabulary)
        return model | {"input": [self.positions], "layers": layers}

    def data(self, model: Model, options: DataOptions, seed: int) -> Data:
        """To predict the next word at each position or, if the model gives one answer, the last word."""
        words, rows = self.vocabulary, self.rows
        if model.outputs != len(words):
            raise ExcelnnError(
                f"The last layer, {model.layers[-1].name}, must give a chance to each word. "
                'End model.layers with { type = "dense", activation = "softmax" }.'
            )
        x, y = rows[:, :-1], rows[:, 1:]
        if self.padded:
            x = x * (y > 0)  # nothing follows the last word
        if not model.stages[-1].output.is_sequence:
            y = rows[np.arange(len(rows)), [len(sentence) - 1 for sentence in self.sentences]]
        remarks = list(self.remarks)
        order, count = split_samples(len(x), None, options, seed, remarks)
        training, held_out = (Samples(x[some], y[some]) for some in (order[:count], order[count:]))
        return Data(training, held_out or None, classes=words, remarks=tuple(remarks), vocabulary=words)


def layer_keys(model: Any) -> list[dict[str, Any]]:
    """A copy of each layer's keys in a `[model]` that is not checked yet. None, if they are faulty."""
    layers = model.get("layers") if isinstance(model, dict) else None
    is_sound = isinstance(layers, list) and all(isinstance(each, dict) for each in layers)
    return list(map(dict, layers or ())) if is_sound else []
