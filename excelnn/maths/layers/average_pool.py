"""Average pooling: each window becomes the average of its cells. Padding is not counted."""

from typing import Literal

from excelnn.maths.blocks import Block, Fold
from excelnn.maths.code import Code
from excelnn.maths.layers.windows import Pool, torch_margins
from excelnn.maths.stage import Stage

_OVER_REAL_CELLS = '''\
class OverRealCells(nn.Sequential):
    """An average that does not count the padding."""

    def forward(self, x):
        return super().forward(x) / super().forward(torch.ones_like(x))'''


class AveragePool(Pool):
    type: Literal["average_pool"] = "average_pool"

    def build(self, stage: Stage, x: Block) -> Block:
        axes, windows = self.windows(stage, x)
        return stage.add("z", axes, Fold("AVERAGE", windows))

    def keras(self, stage: Stage) -> Code:
        return self.in_keras("AveragePooling2D")

    def torch(self, stage: Stage) -> Code:
        margins, pool = torch_margins(*self.slides(stage.input.shape)), self.in_torch("nn.AvgPool2d")
        return (
            Code(f"OverRealCells(nn.ZeroPad2d({margins}), {pool})", (_OVER_REAL_CELLS,))
            if margins
            else Code(pool)
        )
