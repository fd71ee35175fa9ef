"""A student's workbook: a few pages, each with two questions, one under the other."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from typing import Self

from excelnn.exercises.key import EDITION, ID_NAME, PLACES, STUDENT_NAME, Student, Worksheet, answer_name
from excelnn.exercises.making.panels import Panels, tag_of
from excelnn.exercises.making.questions import Question, QuestionSet
from excelnn.exercises.making.self_marking import CARRIED, RIGHT, SelfMarking, sayings
from excelnn.exercises.tables import EARNED_FILL, MISSED_FILL
from excelnn.exercises.verdicts import earlier_cells
from excelnn.layout.boxes import Box, above, beside, space, text_height
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import rule
from excelnn.layout.fit import Size
from excelnn.layout.frame import Frame, compose
from excelnn.layout.inputs import validation
from excelnn.layout.names import Names
from excelnn.layout.page import Canvas, Page
from excelnn.layout.screen import Screen
from excelnn.layout.shading import look
from excelnn.layout.theme import SMALL, STRONG, THEME, TYPED, colour
from excelnn.maths.tasks import Task
from excelnn.xlsx.allowed import ANY_NUMBER
from excelnn.xlsx.live import Live, function, join
from excelnn.xlsx.sheet import Book
from excelnn.xlsx.style import Style

_PER_PAGE = 2
_TITLE, _FEEDBACK = 330, 170  # least widths, in pixels
_EARNED, _MISSED = look(EARNED_FILL, THEME.good), look(MISSED_FILL, THEME.warning)


@lru_cache(maxsize=100)
def title_of(task: Task, names: Names) -> str:
    """Such as: Convolution; Dense layer (2); A weight's gradient (Convolution)."""
    words = names.words
    title = words(words.first(f"exercise.question.{task.kind}", f"layer.{task.stage.layer.type}.name"))
    layer = names.layer(task.stage)
    layer = "" if layer == title else layer.removeprefix(f"{title} ")
    return f"{title} ({layer})" if layer and task.kind not in ("loss", "delta") else title


@lru_cache(maxsize=100)
def _rule_of(task: Task, names: Names) -> str:
    key = task.rule or names.key(task.target, "_question")
    return (names.words(key, **task.details) if key else rule(task.target, names)).replace("\n", "   ·   ")


def key_entry(name: str, student: Student, file: str, question_set: QuestionSet, seed: str) -> Worksheet:
    """Its id changes with its numbers, and leads back neither to them nor to a secret seed."""
    solutions = [question.solution for question in question_set.questions]
    contents = repr((seed, name, [each.model_dump_json() for each in solutions]))
    code = "W" + hashlib.sha256(contents.encode()).hexdigest()[:11].upper()
    return Worksheet(id=code, student=name, file=file, solutions=solutions, listed=student, edition=EDITION)


@dataclass(frozen=True)
class Design:
    """What a class's worksheets share."""

    title: str
    names: Names
    screen: Screen
    exam: bool
    sizes: Sequence[Size] = ()  # of each page's cells

    def fitted_to(self, specimen: QuestionSet) -> Self:
        """With the sizes that suit one worksheet, and so nearly all."""
        return replace(
            self, sizes=_Writer(self, specimen, key_entry("", Student(), "", specimen, "")).lay_out()
        )

    def book(self, question_set: QuestionSet, entry: Worksheet) -> Book:
        return _Writer(self, question_set, entry).book()


class _Writer:
    def __init__(self, design: Design, question_set: QuestionSet, entry: Worksheet) -> None:
        self.design, self.question_set, self.entry = design, question_set, entry
        self.words, self.exam = design.names.words, design.exam
        book = Book(design.title, self.words("language.font"))
        self.canvas = Canvas(book, self.words, design.names, {}, {}, design.screen)
        self.self_marking = SelfMarking(entry)
        self.typed: dict[str, Live] = {}
        self.name = Live("", "")  # where the student types it, on a worksheet for anyone

    def book(self) -> Book:
        self.lay_out()
        if not self.exam:
            self.self_marking.conclude()
        self.canvas.book.define(ID_NAME, self.canvas.pages[0].work(self.entry.id))
        self.canvas.finish()
        return self.canvas.book

    def lay_out(self) -> list[Size]:
        canvas, words, sizes = self.canvas, self.words, []
        numbered = list(enumerate(self.question_set.questions, 1))
        groups = [numbered[at : at + _PER_PAGE] for at in range(0, len(numbered), _PER_PAGE)]
        pages = [canvas.add_page(words("exercise.tab", number=at + 1)) for at in range(len(groups))]
        for at, (page, group) in enumerate(zip(pages, groups, strict=True)):
            frame = Frame(
                title=words("exercise.title", lesson=self.design.title, number=at + 1, count=len(pages)),
                intro=self._intro([question for _, question in group]),
            )
            usual = self.design.sizes[at] if self.design.sizes else None
            sizes.append(
                compose(page, frame, partial(self._body, group), widest=1.6, tallest=58, usual=usual)
            )
            for _, question in group:
                self._wire(page, question)
        return sizes

    def _intro(self, questions: Sequence[Question]) -> str:
        words, intro = self.words, self.words("exercise.intro", places=PLACES)
        earlier = next((cell for each in questions for cell in earlier_cells(each.solution)), None)
        return f"{intro} {words('exercise.chain', tag=tag_of(earlier, words))}" if earlier else intro

    def _wire(self, page: Page, question: Question) -> None:
        typed = {name: self.typed[name] for name in question.cells.values()}
        for name, cell in typed.items():
            self.canvas.book.define(answer_name(name), cell)
        cells = " ".join(cell.on(page.sheet.name) for cell in typed.values()).replace("$", "")
        # 0,5 is text to some programs, yet an answer.
        page.sheet.validations.append((cells, validation(ANY_NUMBER, self.words)._replace(lenient=True)))
        self.self_marking.read(page, typed)
        if not self.exam:
            self.self_marking.judge(page, question.solution, typed)

    def _body(self, group: Sequence[tuple[int, Question]], draft: PageDraft) -> Box:
        return above(self._heading(draft), *(self._card(draft, *each) for each in group), gap=6)

    def _heading(self, draft: PageDraft) -> Box:
        words, heights, third = self.words, [28], draft.columns // 3
        bold = STRONG.but(size=14, shrink=True)
        label = draft.cell(words("exercise.name"), bold, heights, draft.fitting(words("exercise.name"), bold))
        score = None if self.exam else self._score
        code = draft.cell(
            words("exercise.code", code=self.entry.id), SMALL.but(align="right"), heights, draft.across(220)
        )
        rest = draft.columns - label.width - third - code.width
        return beside(
            label,
            self._name(draft, bold, heights, third),
            draft.cell(score, bold.but(align="center"), heights, rest),
            code,
        )

    def _name(self, draft: PageDraft, style: Style, heights: list[int], width: int) -> Box:
        if self.entry.student:
            return draft.cell(self.entry.student, style, heights, width)
        if draft.page is not self.canvas.pages[0]:
            return draft.cell(
                lambda: join(Live(self.name.formula, "")), style.but(border=THEME.rule), heights, width
            )

        def draw(row: int, column: int) -> None:
            self.name = draft.page.sheet.put(
                row, column, None, TYPED.but(size=14, align="left", shrink=True), (1, width)
            )
            self.canvas.book.define(STUDENT_NAME, self.name)

        return Box(tuple(heights), width, draw)

    def _score(self) -> Live:
        earned = self.self_marking.earned
        return self.canvas.say("exercise.score", marks=function("SUM", 0, *earned), count=len(earned))

    def _card(self, draft: PageDraft, number: int, question: Question) -> Box:
        """A title and a rule; under them the sum, and beside it the feedback."""
        sample, as_numbers = self.question_set.sample, self.self_marking.numbers
        panels = Panels(draft, question, number, sample, self.typed, as_numbers).box()
        spare = max(draft.columns - panels.width, draft.across(_FEEDBACK))
        return above(
            self._title(draft, number, question.task),
            space([4]),
            beside(panels, self._feedback(draft, question, panels.heights, spare)),
        )

    def _title(self, draft: PageDraft, number: int, task: Task) -> Box:
        words = self.words
        tint = colour("forward" if task.target.role == "forward" else "delta")
        title = f"{words('exercise.tag', number=number)} · {title_of(task, draft.names)}"
        line = _rule_of(task, draft.names)
        bold = STRONG.but(size=13, colour=tint, fill=THEME.panel)
        maths = bold.but(bold=False, italic=True)
        first = min(draft.fitting(title, bold), draft.across(_TITLE))
        parts = (title, bold, first), (line, maths, max(draft.columns - first, 1))
        height = max(text_height(text, style, width * draft.cell_width) for text, style, width in parts)
        return beside(*(draft.cell(text, style, [height], width) for text, style, width in parts))

    def _feedback(self, draft: PageDraft, question: Question, rows: Sequence[int], width: int) -> Box:
        """On paper and in an exam, this is room for working."""
        if self.exam:
            return space(width=width)
        style, sentences = STRONG.but(size=12), sayings(question.solution, self.words)
        lacking = max(text_height(each, style, width * draft.cell_width) for each in sentences) - sum(rows)
        heights = [*rows, lacking] if lacking > 0 else rows
        said = draft.cell(lambda: self.self_marking.feedback(question.solution), style, heights, width)
        verdict = partial(self.self_marking.verdict, question.solution)
        missed = draft.lit(said, lambda: verdict() > CARRIED, _MISSED)
        return draft.lit(missed, lambda: verdict() >= RIGHT, _EARNED)
