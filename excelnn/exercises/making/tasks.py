"""What can be asked of a network: each block of a step that takes arithmetic, as its layer refines that."""

from collections.abc import Iterable, Iterator
from functools import lru_cache

from excelnn.layout.equation import Equation
from excelnn.maths.blocks import Block, Const, Fold, const, needed, nodes
from excelnn.maths.layers import Activated
from excelnn.maths.network import Network
from excelnn.maths.stage import Stage
from excelnn.maths.tasks import Task

_MOST_TERMS = 16  # of a maximum or an average, which cannot be shown in part


@lru_cache(maxsize=200)
def equation_of(task: Task) -> Equation:
    unfolded = {block: block.expr for block in task.unfolded if block.expr}
    return Equation.of(task.target, {**unfolded, **task.stand_ins})


def tasks(network: Network) -> list[Task]:
    """In the order of the step."""
    found: list[Task] = []
    for stage in network.stages:
        own = needed([stage.result], [stage.input])
        found += _refined(stage, stage.layer.type, (block for block in own if block in stage.forward))
        found += stage.layer.function.forward_tasks(stage) if isinstance(stage.layer, Activated) else ()
    if not network.train:
        return found
    found += network.scoring.tasks()
    trains = set(needed(network.gradients.values()))
    for stage in network.way_back:
        found += stage.layer.function.backward_tasks(stage) if isinstance(stage.layer, Activated) else ()
        own = needed([stage.back], [stage.deltas[stage.result]]) if stage.back in trains else []
        found += _refined(
            stage, "back", (each for each in own if each.role == "delta" and each in stage.blocks.values())
        )
    weighted = [(stage, stage.trained[0]) for stage in network.way_back if stage.trained]
    for stage, weight in weighted:
        found += _refined(stage, "gradient", [stage.deltas[weight]])
        found += [_with_l2(network, stage, weight)] if weight in stage.decays else []
    return [*found, *(_update(network, stage, weight) for stage, weight in weighted)]


def _refined(stage: Stage, kind: str, blocks: Iterable[Block]) -> Iterator[Task]:
    for block in blocks:
        folds = [node for node in nodes(block.expr or block) if isinstance(node, Fold) and node.name != "SUM"]
        fits = not block.is_copy and all(1 < fold.terms <= _MOST_TERMS for fold in folds)
        if fits and (task := stage.layer.refine(Task(kind, stage, block))):
            yield task


def _with_l2(network: Network, stage: Stage, weight: Block) -> Task:
    gradient, pull, strength = network.gradients[weight], stage[f"{weight.part}_pull"], stage.decays[weight]
    assert isinstance(strength, Const)  # a worksheet has nothing to adjust
    details, mistakes = (
        {"strength": f"{strength.values.item():g}"},
        (("two_forgotten", {weight: weight / 2}),),
    )
    return Task("l2", stage, gradient, (pull,), details=details, mistakes=mistakes)


def _update(network: Network, stage: Stage, weight: Block) -> Task:
    rate, change = network.rate, network.optimizer.working[weight]["change"]
    mistakes = (("update_added", {rate: -rate}), ("rate_forgotten", {rate: const(1)}))
    return Task(
        "update", stage, network.following[weight], (change,), rule="exercise.rule.update", mistakes=mistakes
    )
