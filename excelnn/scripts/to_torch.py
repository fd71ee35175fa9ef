"""The script for PyTorch, which must be told wherever its habits differ from Keras's."""

from excelnn.maths.blocks import Shape
from excelnn.maths.layers import Activated, AnyLayer, Conv2D, Dense, Flatten, GlobalAveragePool, MaxPool, Pool
from excelnn.maths.optimizers import Train
from excelnn.scripts import frame
from excelnn.snapshot import Snapshot

_IMPORTS = """\
import sys

import numpy as np
import torch
from torch import nn"""

_ACTIVATIONS = {
    "relu": "nn.ReLU()",
    "sigmoid": "nn.Sigmoid()",
    "tanh": "nn.Tanh()",
    "softmax": "nn.Softmax(dim=1)",
}
_LOSSES = {
    "cross_entropy": "nn.CrossEntropyLoss()",
    "binary_cross_entropy": "nn.BCEWithLogitsLoss()",
    "mse": "nn.MSELoss()",
}

# By name. A script gets those that it calls.
_HELPERS = {
    "fit": """\
def fit(model, loss, optimizer, x, y, epochs, batch_size):
    for _ in range(epochs):
        for inputs, targets in zip(x.split(batch_size), y.split(batch_size)):
            model.zero_grad()
            loss(model(inputs), targets).backward()
            optimizer.step()""",
    "FlattenAsKeras": '''\
class FlattenAsKeras(nn.Module):
    """Pixel by pixel, where nn.Flatten goes channel by channel."""

    def forward(self, x):
        return x.permute(0, 2, 3, 1).flatten(1)''',
    "OverRealCells": '''\
class OverRealCells(nn.Sequential):
    """An average that does not count the padding."""

    def forward(self, x):
        return super().forward(x) / super().forward(torch.ones_like(x))''',
    "KerasMomentum": '''\
class KerasMomentum:
    """Keras keeps the learning rate inside the velocity, and torch.optim.SGD outside."""

    def __init__(self, weights, lr, momentum):
        self.weights, self.lr, self.momentum = list(weights), lr, momentum
        self.velocity = [torch.zeros_like(weight) for weight in self.weights]

    @torch.no_grad()
    def step(self):
        for weight, velocity in zip(self.weights, self.velocity):
            velocity[:] = self.momentum * velocity - self.lr * weight.grad
            weight += velocity''',
    "KerasAdam": '''\
class KerasAdam:
    """Keras adds eps before the bias correction, and torch.optim.Adam after it."""

    def __init__(self, weights, lr, betas, eps, steps=0):
        self.weights, self.lr, self.betas, self.eps, self.steps = list(weights), lr, betas, eps, steps
        self.m = [torch.zeros_like(weight) for weight in self.weights]
        self.v = [torch.zeros_like(weight) for weight in self.weights]

    @torch.no_grad()
    def step(self):
        self.steps += 1
        beta_1, beta_2 = self.betas
        pace = self.lr * (1 - beta_2**self.steps) ** 0.5 / (1 - beta_1**self.steps)
        for weight, m, v in zip(self.weights, self.m, self.v):
            m[:] = beta_1 * m + (1 - beta_1) * weight.grad
            v[:] = beta_2 * v + (1 - beta_2) * weight.grad**2
            weight -= pace * m / (v.sqrt() + self.eps)''',
    "to_torch": '''\
def to_torch(weights):
    """Keras has kernels as (height, width, in, out) and (in, out); PyTorch puts out and in first."""
    arrays = [array.transpose(3, 2, 0, 1) if array.ndim == 4 else array.T for array in weights.values()]
    return [torch.tensor(array.copy()) for array in arrays]''',
    "to_keras": """\
def to_keras(weights):
    arrays = [weight.detach().numpy() for weight in weights]
    return [array.transpose(2, 3, 1, 0) if array.ndim == 4 else array.T for array in arrays]""",
}


def torch_script(snapshot: Snapshot) -> str:
    model, train = snapshot.lesson.model, snapshot.lesson.train
    modules = [
        module
        for layer, shape in zip(frame.layers(snapshot), model.shapes, strict=False)
        for module in (*_modules(layer, shape), *_activation(layer))
    ]
    channels_first = ".permute(0, 3, 1, 2).contiguous()" if len(model.input) == 3 else ""
    run = [
        "model = nn.Sequential(",
        *frame.layer_list(snapshot, modules),
        ").double()",
        "model.load_state_dict(dict(zip(model.state_dict(), to_torch(START))))",
        f"x = torch.tensor({frame.inputs(snapshot)}){channels_first}",
    ]
    if train and model.loss and snapshot.batches:
        run += [
            f"y = torch.tensor({frame.targets(snapshot)})",
            f"loss = {_LOSSES[model.loss]}",
            f"optimizer = {_optimizer(train, snapshot.first_step)}",
            *(
                f"optimizer.{name.removeprefix('START_').lower()} = to_torch({name})"
                for name in frame.remembered(snapshot)
            ),
            *(
                f"fit(model, loss, optimizer, x{each.rows}, y{each.rows}, "
                f"epochs={each.epochs}, batch_size={train.batch_size})"
                for each in frame.stretches(snapshot)
            ),
            "return dict(zip(START, to_keras(model.parameters())))",
        ]
    else:
        run.append('return {"output": model(x).detach().numpy()}')
    helpers = [code for name, code in _HELPERS.items() if any(f"{name}(" in line for line in run)]
    return frame.whole_script(snapshot, "PyTorch", _IMPORTS, run, helpers)


def _modules(layer: AnyLayer, shape: Shape) -> list[str]:
    match layer:
        case Dense():
            return [f"nn.Linear({shape[0]}, {layer.units}{'' if layer.use_bias else ', bias=False'})"]
        case Flatten():
            return ["FlattenAsKeras()" if len(shape) == 3 and shape[2] > 1 else "nn.Flatten()"]
        case GlobalAveragePool():
            return ["nn.AdaptiveAvgPool2d(1)", "nn.Flatten()"]
        case Conv2D() | Pool():
            return _window(layer, shape)
    return []


def _window(layer: Conv2D | Pool, shape: Shape) -> list[str]:
    """Padding is a module of its own, since PyTorch's layers pad both sides alike."""
    down, across = layer.slides(shape)
    size, strides = (down.window, across.window), (down.stride, across.stride)
    margins = (across.before, across.after, down.before, down.after)
    padding = [f"nn.ZeroPad2d({margins})"] if any(margins) else []
    if isinstance(layer, Conv2D):
        options = ("" if strides == (1, 1) else f", stride={strides}") + (
            "" if layer.use_bias else ", bias=False"
        )
        return [*padding, f"nn.Conv2d({shape[2]}, {layer.filters}, {size}{options})"]
    arguments = f"{size}" if strides == size else f"{size}, stride={strides}"
    if isinstance(layer, MaxPool):
        return [
            *([f"nn.ConstantPad2d({margins}, -torch.inf)"] if padding else []),
            f"nn.MaxPool2d({arguments})",
        ]
    average = f"nn.AvgPool2d({arguments})"
    return [f"OverRealCells({padding[0]}, {average})" if padding else average]


def _activation(layer: AnyLayer) -> list[str]:
    if not isinstance(layer, Activated) or layer.activation == "linear":
        return []
    return [_ACTIVATIONS.get(layer.activation, f"nn.LeakyReLU({layer.negative_slope})")]


def _optimizer(train: Train, steps_done: int) -> str:
    start = f"model.parameters(), lr={train.learning_rate}"
    match train.method:
        case "sgd":
            return f"torch.optim.SGD({start})"
        case "momentum":
            return f"KerasMomentum({start}, momentum={train.momentum})"
        case "adam":
            steps = f", steps={steps_done}" if steps_done else ""
            return f"KerasAdam({start}, betas={train.beta_1, train.beta_2}, eps={train.epsilon}{steps})"
