"""A student's workbook: a few pages, each with up to four questions."""

from collections.abc import Sequence
from functools import partial

from excelnn.exercises.key import ID_NAME, PLACES, STUDENT_NAME, Worksheet, answer_name
from excelnn.exercises.making.panels import Panels, tag_of
from excelnn.exercises.making.questions import Question, QuestionSet
from excelnn.exercises.making.self_marking import CARRIED, RIGHT, SelfMarking
from excelnn.exercises.verdicts import earlier_cells
from excelnn.layout.boxes import Box, above, beside, space, text_height
from excelnn.layout.draft import PageDraft
from excelnn.layout.equation import rule
from excelnn.layout.frame import Frame, Link, compose
from excelnn.layout.inputs import validation
from excelnn.layout.names import Names
from excelnn.layout.page import Canvas, Page
from excelnn.layout.shading import highlight, look
from excelnn.layout.theme import PLAIN, SMALL, STRONG, THEME, TYPED, colour
from excelnn.lesson import Lesson
from excelnn.maths.tasks import Task
from excelnn.words import Words
from excelnn.xlsx.allowed import ANY_NUMBER
from excelnn.xlsx.grid import address
from excelnn.xlsx.live import Live, function, join
from excelnn.xlsx.sheet import Book
from excelnn.xlsx.style import Style

_ACROSS, _PER_PAGE = 2, 2
_EARNED, _MISSED = look("E3F4E8", THEME.good), look("FDE8EA", THEME.warning)


def title_of(task: Task, words: Words) -> str:
    title = words(words.first(f"exercise.question.{task.kind}", f"layer.{task.stage.layer.type}.name"))
    return title if task.kind in ("loss", "delta") else f"{title} ({task.stage.layer.name})"


def worksheet_book(
    lesson: Lesson, question_set: QuestionSet, entry: Worksheet, words: Words, *, exam: bool
) -> Book:
    return _Writer(lesson, question_set, entry, words, exam).book()


class _Writer:
    def __init__(
        self, lesson: Lesson, question_set: QuestionSet, entry: Worksheet, words: Words, exam: bool
    ) -> None:
        self.lesson, self.question_set, self.entry, self.words, self.exam = (
            lesson,
            question_set,
            entry,
            words,
            exam,
        )
        self.canvas = Canvas(Book(lesson.title, words("language.font")), words, Names(lesson, words), {}, {})
        self.self_marking = SelfMarking(entry)
        self.typed: dict[str, Live] = {}
        self.name = Live("", "")  # where the student types it, on a worksheet for anyone

    def book(self) -> Book:
        canvas, words = self.canvas, self.words
        numbered = list(enumerate(self.question_set.questions, 1))
        groups = [numbered[at : at + _PER_PAGE] for at in range(0, len(numbered), _PER_PAGE)]
        tabs = [canvas.add_page(words("exercise.tab", number=at + 1)).sheet.name for at in range(len(groups))]
        for at, (page, group) in enumerate(zip(canvas.pages, groups, strict=True)):
            frame = Frame(
                title=words("exercise.title", lesson=self.lesson.title, number=at + 1, count=len(tabs)),
                intro=self._intro([question for _, question in group]),
                previous=Link(f"◄ {tabs[at - 1]}", tabs[at - 1]) if at else None,
                next=Link(f"{tabs[at + 1]} ►", tabs[at + 1]) if tabs[at + 1 :] else None,
            )
            compose(page, frame, partial(self._body, group), widest=1.5, tallest=56)
            for _, question in group:
                self._wire(page, question)
        if not self.exam:
            self.self_marking.conclude()
        canvas.book.define(ID_NAME, canvas.pages[0].work(self.entry.id))
        canvas.finish()
        return canvas.book

    def _intro(self, questions: Sequence[Question]) -> str:
        words, intro = self.words, self.words("exercise.intro", places=PLACES)
        earlier = next((cell for each in questions for cell in earlier_cells(each.solution)), None)
        return f"{intro} {words('exercise.chain', tag=tag_of(earlier, words))}" if earlier else intro

    def _wire(self, page: Page, question: Question) -> None:
        typed = {name: self.typed[name] for name in question.cells.values()}
        self.self_marking.read(page, typed)
        if not self.exam:
            self.self_marking.judge(page, question.solution, typed)

    def _body(self, group: Sequence[tuple[int, Question]], draft: PageDraft) -> Box:
        rows = [self._row(draft, group[at : at + _ACROSS]) for at in range(0, len(group), _ACROSS)]
        return above(self._heading(draft), *rows, gap=8)

    def _heading(self, draft: PageDraft) -> Box:
        words, heights, third = self.words, [32], draft.columns // 3
        bold = STRONG.but(size=16, wrap=False, shrink=True)
        label = draft.cell(words("exercise.name"), bold, heights, draft.fitting(words("exercise.name"), bold))
        score = None if self.exam else self._score
        code = draft.cell(
            words("exercise.code", code=self.entry.id), SMALL.but(align="right"), heights, draft.across(260)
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
                row, column, None, TYPED.but(align="left", shrink=True), (1, width)
            )
            self.canvas.book.define(STUDENT_NAME, self.name)

        return Box(tuple(heights), width, draw)

    def _score(self) -> Live:
        earned = self.self_marking.earned
        return self.canvas.say("exercise.score", marks=function("SUM", 0, *earned), count=len(earned))

    def _row(self, draft: PageDraft, pair: Sequence[tuple[int, Question]]) -> Box:
        """Questions side by side share their rows, so each part of one stands level with the other's."""
        sums = [self._panels(draft, number, question).box() for number, question in pair]
        spare = max(draft.columns - 1 - sum(each.width for each in sums), 0)
        half = (draft.columns - 1) // 2
        first = min(max(half, sums[0].width), sums[0].width + spare)
        widths = [first, max(draft.columns - 1 - first, sums[-1].width)]
        heights = beside(*sums).heights
        cards = [
            self._card(
                draft,
                number,
                question,
                above(space(width=width), Box(heights, box.width, box.draw), centred=True),
            )
            for (number, question), box, width in zip(pair, sums, widths, strict=False)
        ]
        return beside(*cards, gap=1)

    def _panels(self, draft: PageDraft, number: int, question: Question) -> Panels:
        def place(name: str, style: Style, width: int, row: int, column: int) -> None:
            self.typed[name] = draft.page.sheet.put(row, column, None, style, (1, width))
            self.canvas.book.define(answer_name(name), self.typed[name])
            allowed = validation(ANY_NUMBER, self.words)
            allowed.errorStyle, allowed.allow_blank = (
                "warning",
                True,
            )  # 0,5 is text to some programs, yet an answer
            draft.page.sheet.validate(address(row, column), allowed)

        question_set = self.question_set
        return Panels(
            draft,
            question,
            number,
            question_set.numbers,
            question_set.picture,
            self.self_marking.numbers,
            place,
        )

    def _card(self, draft: PageDraft, number: int, question: Question, panels: Box) -> Box:
        words, task, width = self.words, question.task, panels.width
        tint = colour("forward" if task.target.role == "forward" else "delta")
        title = f"{words('exercise.tag', number=number)} · {title_of(task, words)}"
        key = task.rule or draft.names.key(task.target, "_question")
        line = words(key, **task.details) if key else rule(task.target, draft.names)
        maths = PLAIN.but(italic=True, colour=tint)
        return above(
            draft.cell(
                title, STRONG.but(colour=tint, fill=THEME.panel, wrap=False, shrink=True), [26], width
            ),
            draft.cell(line, maths, [text_height(line, maths, width * draft.cell_width)], width),
            panels,
            space([4]),
            self._feedback(draft, question, width),
        )

    def _feedback(self, draft: PageDraft, question: Question, width: int) -> Box:
        """On paper and in an exam, this is room for working."""
        if self.exam:
            return space([36], width)

        def colour_it(row: int, column: int) -> None:
            verdict = self.self_marking.verdict(question.solution)
            lights = [(verdict > CARRIED, _MISSED), (verdict >= RIGHT, _EARNED)]
            highlight(draft.page.sheet, address(row, column), lights)

        return draft.cell(
            lambda: self.self_marking.feedback(question.solution),
            STRONG.but(size=13, wrap=False, shrink=True),
            [36],
            width,
            lambda row, column: self.canvas.later(partial(colour_it, row, column)),
        )
