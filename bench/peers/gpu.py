"""Training steps in PyTorch on a CUDA GPU: channels-last filters, tuned cuDNN algorithms and a fused optimizer."""

import torch
import torch.nn.functional as F
from harness import measure_median_milliseconds
from networks import create_network


def create_step(name, shape, learning_rate, use_graph):
    """Returns a function that takes one step and reads its loss. With `use_graph`, it replays a bfloat16 CUDA graph."""
    network = create_network(name).cuda()
    optimizer = torch.optim.AdamW(network.parameters(), lr=learning_rate, fused=True, capturable=use_graph)
    inputs = torch.randn(shape, device="cuda")
    labels = torch.arange(shape[0], device="cuda") % 4

    def update_weights():
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=use_graph, cache_enabled=False):
            loss = F.cross_entropy(network(inputs), labels)
        loss.backward()
        optimizer.step()
        return loss.detach()

    if not use_graph:
        return lambda: update_weights().item()
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):
            update_weights()
    with torch.cuda.graph(graph, stream=stream):
        graph_loss = update_weights()

    # The default argument keeps the network, optimizer and inputs alive while the graph refers to their memory.
    def replay_graph(_owner=update_weights):
        graph.replay()
        return graph_loss.item()

    return replay_graph


def time_steps(shapes, learning_rate, warmups, repeats):
    """Returns the median milliseconds per step, by network name and mode, or None without CUDA."""
    if not torch.cuda.is_available():
        return None
    torch.backends.cudnn.benchmark = True
    times = {name: {} for name in shapes}
    for mode in ("float32", "default", "graph"):
        torch.backends.cudnn.allow_tf32 = mode != "float32"
        for name, shape in shapes.items():
            step = create_step(name, shape, learning_rate, use_graph=mode == "graph")
            times[name][mode] = measure_median_milliseconds(step, warmups, repeats)
    return times
