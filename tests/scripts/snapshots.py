"""Snapshots as a workbook would give them, with numpy standing in for its formulas."""

import os
from dataclasses import replace

import numpy as np
import pytest

from excelnn.maths import training
from excelnn.scripts import script
from excelnn.snapshot import Snapshot
from tests import needs
from tests.maths import numbers


def trained(lesson, first_step=0):
    lesson = lesson.settled()
    schedule, run = lesson.schedule, numbers.run(lesson)
    memory, final = numbers.named(training.pick(run.states, [first_step])), numbers.named(run.final)
    weights = {name: memory.pop(name) for name in lesson.weights}
    batches = [schedule.batch(step) for step in range(first_step, schedule.steps)]
    thrown = [lesson.network.throw(step, len(batch)) for step, batch in enumerate(batches, first_step)]
    dice = {block.name: np.moveaxis(each, -1, 0) for block, each in training.stack(thrown).items()}
    return Snapshot(
        replace(lesson, weights=weights),
        batches,
        first_step,
        memory,
        {name: final[name] for name in weights},
        dice,
    )


def forward_only(lesson):
    lesson = replace(lesson, train=None)
    return Snapshot(lesson, [], 0, {}, {"output": numbers.blocks(lesson)["output"]})


def run_here(snapshot, to):
    needs.module(to)
    namespace = {"__name__": "exported"}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "environ", dict(os.environ))
        exec(script(snapshot, to), namespace)
    return namespace["run"]()
