"""The blocks of one layer, by their names within it."""

from dataclasses import dataclass, field

from excelnn.maths.blocks import Block, Expr, Role, Shape


@dataclass
class Parts:
    """Names that mean the same in every layer:

    `z` is the layer's result and `a` that result after its activation. `delta` is the loss's slope
    along `z`, and `back` its slope along the layer's input.
    """

    owner: str
    input: Block
    blocks: dict[str, Block] = field(default_factory=dict)

    def add(
        self, part: str, role: Role, shape: Shape, expr: Expr | None = None, *, aside: bool = False
    ) -> Block:
        self.blocks[part] = Block(f"{self.owner}.{part}", role, shape, expr, aside)
        return self.blocks[part]

    def __getitem__(self, part: str) -> Block:
        return self.blocks[part]

    def __contains__(self, part: str) -> bool:
        return part in self.blocks

    @property
    def output(self) -> Block:
        return self.blocks.get("a", self["z"])

    @property
    def weights(self) -> list[Block]:
        return [self[part] for part in ("kernel", "bias") if part in self]
