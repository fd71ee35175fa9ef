"""Why words meet: the delta of one word of each sentence, and on the map the push that it gives."""

from collections.abc import Callable, Iterator
from functools import partial

from excelnn.layout.boxes import Box, above, beside
from excelnn.layout.theme import colour
from excelnn.layout.traces import Point, arrow_length, line
from excelnn.lesson import Samples
from excelnn.workbook.labs.words.chart import WordChart
from excelnn.workbook.labs.words.labelling import BLANK, LINE
from excelnn.workbook.pages.board.board import HEAD, Board, row_of
from excelnn.workbook.rerun import Rerun
from excelnn.xlsx.charts import Trace, in_front, paler
from excelnn.xlsx.live import IF, MAX, OR, Live, live

_ARROW, _BARB, _STRIPE = 0.3, 0.05, 1.1  # of the words' reach
_THREE_LINES = 62  # pixels


def _most_alike(samples: Samples) -> int:
    """The position at which the most sentences have different words before the same next word."""
    assert samples.y is not None
    alike = (samples.x[:, None] != samples.x) & (samples.y[:, None] == samples.y)
    return int(alike.sum((0, 1)).argmax())


class Pushes:
    def __init__(self, board: Board) -> None:
        self.board, self.page, self.network = board, board.page, board.network
        self.last, self.sentences = self.network.chain[-1], range(board.sentences)
        self.position = _most_alike(board.book.history.held_samples)
        self.reruns = [Rerun(board.book, at) for at in self.sentences]
        self.deltas = board.stacked([row_of(each[self.last.back], self.position) for each in self.reruns])

    def _word(self, sentence: int) -> Live:
        return self.reruns[sentence].word_number(self.position)

    def _next(self, sentence: int) -> Live:
        return self.reruns[sentence].answer(self.position)

    def _chance(self, sentence: int) -> Live:
        chances = self.reruns[sentence][self.network.output]
        return self.board.percent(self.page.cell(chances, self.position, self._next(sentence)))

    def box(self) -> Box:
        board, words, word = self.board, self.board.words, self.board.book.vocabulary.word

        def column(key: str, text: Callable[[int], Live], width: int) -> Box:
            names = board.names((partial(text, at) for at in self.sentences), width, strong=True)
            return board.captioned("input", words(f"alike.{key}"), board.level(names, HEAD), _THREE_LINES)

        deltas = board.headed(self.deltas, board.numbers(self.deltas, 3))
        table = beside(
            column("word", lambda at: word(self._word(at)), board.word_width),
            column("next", lambda at: word(self._next(at)), board.word_width),
            column("chance", self._chance, board.draft.across(60)),
            board.captioned("delta", words("alike.delta"), deltas, _THREE_LINES),
        )
        why = board.draft.text(words("alike.why"), table.width, board.note_style)
        chart = WordChart(board, above(table, why, gap=12))
        return chart.box(partial(self._traces, chart))

    def _traces(self, chart: WordChart) -> list[Trace]:
        places = [chart.place(self._word(at)) for at in self.sentences]
        ends = [self._stripe_end(chart.reach, at) for at in self.sentences]
        stripes = [line(self.page, [(live(0), live(0)), end], paler(colour("forward")), 12) for end in ends]
        texts = [*self._once(self._word, lambda word: word)]
        texts += self._once(self._next, lambda word: self.board.say("alike.stripe", word=word))
        widest = self.board.words("alike.stripe", word=self.board.book.vocabulary.widest)
        names = chart.names([*places, *ends], texts, widest, LINE // 2)
        return in_front(
            [chart.dots(places, colour("weight")), *self._arrows(chart.reach, places)], [*names, *stripes]
        )

    def _stripe_end(self, reach: Live, sentence: int) -> Point:
        """A word's score rises fastest along its column of weights."""
        weights, *_ = self.last.weights
        x, y = (self.page.work(self.page.cell(weights, at, self._next(sentence))) for at in range(2))
        stretch = self.page.work(reach * _STRIPE / arrow_length(self.page, (x, y)))
        return self.page.work(x * stretch), self.page.work(y * stretch)

    def _once(self, number: Callable[[int], Live], name: Callable[[Live], Live]) -> Iterator[Live]:
        """A name for each sentence's word, unless an earlier sentence has the same."""
        for at in self.sentences:
            text, same = name(self.board.book.vocabulary.word(number(at))), number(at).equals
            yield IF(OR(*map(same, map(number, range(at)))), BLANK, text) if at else text

    def _arrows(self, reach: Live, places: list[Point]) -> list[Trace]:
        """Against each delta. The longest is as long at every step, so that late ones can be seen."""
        page = self.page
        ways = [(-page.cell(self.deltas, at, 0), -page.cell(self.deltas, at, 1)) for at in self.sentences]
        lengths = [arrow_length(page, way) for way in ways]
        stretch, traces = page.work(reach * _ARROW / MAX(*lengths)), []
        for (x, y), way, length in zip(places, ways, lengths, strict=True):
            tip = page.work(x + way[0] * stretch), page.work(y + way[1] * stretch)
            u, v = (page.work(along / length * reach * _BARB) for along in way)
            left, right = ((tip[0] - u + v * side, tip[1] - v - u * side) for side in (0.5, -0.5))
            traces.append(line(page, [(x, y), tip, left, tip, right], colour("delta"), 2.25))
        return traces
