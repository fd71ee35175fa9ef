"""Sheets that lessons of a certain shape get besides the usual ones. A file that is put here is found."""

import pkgutil
from abc import ABC, abstractmethod
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING

from excelnn.lesson import Lesson
from excelnn.workbook.chapter import Chapter

if TYPE_CHECKING:
    from excelnn.workbook.lesson_book import LessonBook


@dataclass
class Lab(ABC):
    lesson: Lesson

    @property
    @abstractmethod
    def suits(self) -> bool: ...

    @abstractmethod
    def most_formulas(self, first_live: int, samples_held: int) -> tuple[int, int]:
        """In blocks, and singly."""

    def arrange(self, book: "LessonBook", chapters: list[Chapter]) -> list[Chapter]:
        """The lesson's chapters, with its own among them."""
        return chapters

    def add_long_sheets(self, book: "LessonBook") -> None:
        return None


def labs_for(lesson: Lesson) -> list[Lab]:
    for module in pkgutil.iter_modules(__path__):
        import_module(f"{__name__}.{module.name}")
    every = (kind(lesson) for kind in sorted(Lab.__subclasses__(), key=lambda kind: kind.__name__))
    return [lab for lab in every if lab.suits]
