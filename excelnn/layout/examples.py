"""An example for a slope that lies behind gates or ties: the best cell whose nudge crosses none of them."""

from excelnn.layout.choice import Choice, clearest
from excelnn.layout.page import Page
from excelnn.maths.blocks import Block, Expr, call
from excelnn.maths.network import Network
from excelnn.maths.what_if import cell_numbers, nudged, what_if
from excelnn.xlsx.live import ABS, IF, Live

TRIALS = 5
_NUDGE, _CLOSE = 0.001, 0.01
_MOST_CELLS = 150  # that one trial works out again


def trial_cost(network: Network, slope: Block) -> int:
    """Formulas for one trial of a cell; 0 if none is needed or affordable."""
    kinked = any(
        stage.layer.contrast(stage, each) for stage in network.stages for each in stage.deltas.values()
    )
    if not (kinked and slope.of and slope.of in (network.x, network.weights[0])):
        return 0
    cells = sum(block.size for block in what_if(network.loss, {slope.of: nudged(slope.of, slope, 0)}))
    return cells + 2 * slope.size if cells <= _MOST_CELLS else 0


def example(page: Page, block: Block, merit: Expr) -> Live:
    """The number, from 1, of the cell to show. All sheets on one block show the same."""
    examples = page.canvas.examples
    if block not in examples:
        tried = trial_cost(page.canvas.names.network, block)
        examples[block] = page.work(
            _first_that_agrees(page, block, merit) if tried else clearest(page, block, merit)[0]
        )
    return examples[block]


def _first_that_agrees(page: Page, slope: Block, merit: Expr) -> Live:
    loss, raised, trials = page.canvas.names.network.loss, slope.of, []
    assert raised
    for _ in range(TRIALS):
        number = page.work(clearest(page, slope, merit)[0])
        chosen = page.as_block(number)
        after = page.cell(what_if(loss, {raised: nudged(raised, chosen, _NUDGE)})[loss])
        given = page.work(page.cell(slope, *Choice.numbered(page, slope, number).at))
        miss = ABS((after - page.cell(loss)) / _NUDGE - given)
        trials.append((number, miss * 1e9 < ABS(given) * (_CLOSE * 1e9)))
        merit = merit * call("IF", call("=", chosen, cell_numbers(slope)), 0, 1)
    found = trials[0][0]
    for number, agrees in reversed(trials):
        found = IF(agrees, number, found)
    return found
