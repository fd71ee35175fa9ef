"""The script for PyTorch, which must be told wherever its habits differ from Keras's."""

from excelnn.maths.blocks import Const
from excelnn.maths.network import Network
from excelnn.scripts import common
from excelnn.snapshot import Snapshot

_IMPORTS = """\
import sys

import numpy as np
import torch
from torch import nn"""

_TO_TORCH = '''\
def to_torch(weights):
    """Keras has kernels as (height, width, in, out) and (in, out); PyTorch puts out and in first."""
    return [torch.tensor(array.transpose(AXES[name]).copy()) for name, array in weights.items()]'''

_TO_KERAS = """\
def to_keras(weights):
    return [each.detach().numpy().transpose(np.argsort(AXES[name])) for name, each in zip(AXES, weights)]"""

_FIT = """\
def fit(model, loss, optimizer, x, y, epochs, batch_size):
    for _ in range(epochs):
        for inputs, targets in zip(x.split(batch_size), y.split(batch_size)):
            model.zero_grad()
            loss(model(inputs), targets).backward()
            optimizer.step()"""


def _l2_terms(network: Network) -> str:
    terms = [
        f"{strength.values.item()} * weights[{weight.name!a}].square().sum()"
        for stage in network.stages
        for weight, strength in stage.decays.items()
        if isinstance(strength, Const)  # as all are, in a snapshot
    ]
    return " + ".join(terms)


def torch_script(snapshot: Snapshot) -> str:
    train, network = snapshot.lesson.train, snapshot.lesson.network
    layers = common.layer_list(snapshot, lambda stage: stage.layer.torch(stage))
    axes = {each.name: stage.layer.torch_axes(each) for stage in network.stages for each in stage.weights}
    helpers = [*layers.helpers, f"AXES = {axes!a}", _TO_TORCH]
    channels_first = ".permute(0, 3, 1, 2).contiguous()" if network.sample.is_picture else ""
    run = [
        "model = nn.Sequential(",
        layers.text,
        ").double()",
        "model.load_state_dict(dict(zip(model.state_dict(), to_torch(START))))",
        f"x = torch.tensor({common.inputs(snapshot.lesson)}){channels_first}",
    ]
    if train and snapshot.batches:
        loss, trained = network.scoring.in_torch, "model.parameters()"
        if network.frozen or network.l2_terms:
            run.append("weights = dict(zip(START, model.parameters()))")
        if network.frozen:
            trained = "[weights[name] for name in START if name not in FROZEN]"
        if network.l2_terms:
            run.append(f"data_loss = {loss}")
            loss = f"lambda outputs, targets: data_loss(outputs, targets) + {_l2_terms(network)}"
        optimizer = network.optimizer.torch(trained, snapshot.first_step)
        helpers += [_TO_KERAS, _FIT, *optimizer.helpers]
        run += [
            f"y = torch.tensor({common.targets(snapshot.lesson)})",
            f"loss = {loss}",
            f"optimizer = {optimizer.text}",
            *(f"optimizer.{kind} = to_torch(START_{kind.upper()})" for kind in common.remembered(snapshot)),
            *common.training_lines(
                snapshot,
                lambda rows, epochs: (
                    f"fit(model, loss, optimizer, x{rows}, y{rows}, {epochs=}, batch_size={train.batch_size})"
                ),
            ),
            "return dict(zip(START, to_keras(model.parameters())))",
        ]
    else:
        run.append('return {"output": model.eval()(x).detach().numpy()}')
    return common.whole_script(snapshot, "PyTorch", _IMPORTS, run, helpers)
