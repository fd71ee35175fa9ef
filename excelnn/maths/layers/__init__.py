"""One class for each kind of layer: its options, its shape, and its maths in both directions."""

from typing import Annotated

from pydantic import Field

from excelnn.maths.layers.base import Activated, Layer, Weighted, spell
from excelnn.maths.layers.conv import Conv2D
from excelnn.maths.layers.dense import Dense
from excelnn.maths.layers.plain import Activation, Flatten
from excelnn.maths.layers.pool import AveragePool, GlobalAveragePool, MaxPool, Pool

AnyLayer = Annotated[
    Conv2D | MaxPool | AveragePool | GlobalAveragePool | Flatten | Dense | Activation,
    Field(discriminator="type"),
]

__all__ = [
    "Activated",
    "Activation",
    "AnyLayer",
    "AveragePool",
    "Conv2D",
    "Dense",
    "Flatten",
    "GlobalAveragePool",
    "Layer",
    "MaxPool",
    "Pool",
    "Weighted",
    "spell",
]
