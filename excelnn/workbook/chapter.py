"""One page of a lesson: its body, and what its frame says."""

from collections.abc import Sequence
from dataclasses import dataclass

from excelnn.layout.fit import Body
from excelnn.maths.stage import Stage
from excelnn.workbook.sections import Nudge

# How much wider than high a page's cells may be, and how high, in pixels.
CellShape = tuple[float, int]
PICTURES: CellShape = (1.15, 64)
MAPS: CellShape = (1.9, 58)
LISTS: CellShape = (2.2, 44)
TABLE: CellShape = (2.6, 64)
TEXT: CellShape = (1.0, 30)  # many narrow columns, to share the width out freely


@dataclass(frozen=True)
class Chapter:
    wording: str  # the key above its title and the like
    group: str  # its line of links on the first sheet
    body: Body
    cells: CellShape = LISTS
    route: Sequence[Stage | str] = ()  # where in the network it stands
    equations: Sequence[str] = ()
    keras: Sequence[str] = ()
    notes: Sequence[str] = ()  # keys of the teacher's own notes
    follows_step: bool = True
    part_of: str = ""  # the topic that it only leads up to
    nudges: Sequence[Nudge] = ()

    @property
    def stage(self) -> Stage | None:
        """The layer that it is about."""
        return next((stop for stop in self.route[:1] if isinstance(stop, Stage)), None)

    @property
    def topics(self) -> set[str]:
        """The names by which a lesson can leave it out."""
        layer = self.stage.layer.name if self.stage else ""
        return {self.wording.removeprefix("page."), self.part_of, *self.notes, layer}


def before(wording: str, chapters: Sequence[Chapter], own: Sequence[Chapter]) -> list[Chapter]:
    at = [each.wording for each in chapters].index(wording)
    return [*chapters[:at], *own, *chapters[at:]]


def after(names: set[str], chapters: Sequence[Chapter], own: Sequence[Chapter]) -> list[Chapter]:
    """The last chapter whose wording or group is among these."""
    at = max(at for at, each in enumerate(chapters, 1) if names & {each.wording, each.group})
    return [*chapters[:at], *own, *chapters[at:]]
