"""Training in PyTorch at its fastest on a CPU: all cores, channels-last filters and a fused optimizer."""

import torch
import torch.nn.functional as F
from harness import measure_median_milliseconds
from networks import create_network


def create_step(network, inputs, labels, learning_rate):
    """Returns a function that runs one AdamW step and returns its loss."""
    parameters = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(parameters, lr=learning_rate, fused=True)
    inputs, labels = torch.from_numpy(inputs), torch.tensor(labels)

    def run_step():
        optimizer.zero_grad()
        loss = F.cross_entropy(network(inputs), labels)
        loss.backward()
        optimizer.step()
        return loss.item()

    return run_step


def time_step(name, inputs, labels, learning_rate, warmups, repeats, classes=4):
    """Returns the median time of one step of the network `name`, in milliseconds."""
    network = create_network(name, classes=classes)
    return measure_median_milliseconds(create_step(network, inputs, labels, learning_rate), warmups, repeats)


def compute_losses(name, inputs, labels, learning_rate, step_count, **weights):
    """Returns the loss of each step, starting from `weights`, without dropout."""
    run_step = create_step(create_network(name, weights, dropout=False), inputs, labels, learning_rate)
    return [run_step() for _ in range(step_count)]
