"""Recognising an autoencoder: a network that is to give its input back, through a layer too narrow for it."""

import numpy as np

from excelnn.lesson import Lesson
from excelnn.maths.stage import Stage


def bottleneck(lesson: Lesson) -> Stage | None:
    """Its narrowest layer, if the lesson is one."""
    network, data = lesson.network, lesson.data
    narrowest = min(network.chain, key=lambda stage: stage.output.size)
    copies = all(
        samples.y is not None and np.array_equal(samples.y, samples.x.reshape(len(samples), -1))
        for samples in filter(None, (data.samples, data.held_out))
    )
    return narrowest if copies and narrowest.output.size < network.sample.size else None
