"""The PyTorch and ONNX Runtime side of peers.test.ts. Usage: `peers.py TASK DIRECTORY`; prints the results as JSON."""

import json
import sys
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

sys.path.append(str(Path(__file__).parents[3] / "bench/peers"))


def load_inputs(path):
    return load_file(path.with_suffix(".inputs"))["inputs"]


def run_onnx_model(path):
    import onnx
    import onnxruntime

    onnx.checker.check_model(path, full_check=True)
    session = onnxruntime.InferenceSession(path)
    inputs = load_inputs(path).astype(np.uint8 if "uint8" in session.get_inputs()[0].type else np.float32)
    logits, probabilities = session.run(["logits", "probabilities"], {"input": inputs})
    return {"logits": logits, "probabilities": probabilities, "metadata": session.get_modelmeta().custom_metadata_map}


def run_reference_network(path):
    """LRCN_18 uses torchvision's own backbone, and saves it for the test to import."""
    import networks
    import torch
    import torchvision
    from safetensors.torch import save_file

    torch.manual_seed(1)
    network = networks.create_network(path.stem, load_file(path))
    if path.stem == "LRCN_18":
        network.backbone = torchvision.models.resnet18()
        network.backbone(torch.randn(4, 3, 32, 32))  # Moves the running statistics off 0 and 1.
        save_file(network.backbone.state_dict(), path.with_name("resnet18.safetensors"))
        network.backbone.fc = torch.nn.Identity()
    return network.eval()(torch.from_numpy(load_inputs(path))).detach()


def run_torchvision_backbone(path):
    """Returns the third stage's feature map, channels last. The file is named after its architecture."""
    import torch
    import torchvision
    from safetensors.torch import load_file as load_state_dict

    resnet = torchvision.models.get_model(path.stem).eval()
    resnet.load_state_dict(load_state_dict(path))
    stages = torch.nn.Sequential(*list(resnet.children())[:7])
    return stages(torch.from_numpy(load_inputs(path)).movedim(-1, 1)).movedim(1, -1).detach()


task, directory = sys.argv[1:]
run_task = {"onnx": run_onnx_model, "weights": run_reference_network, "backbone": run_torchvision_backbone}[task]
results = {path.stem: run_task(path) for path in Path(directory).glob(f"*.{task}")}
json.dump(results, sys.stdout, default=lambda array: array.tolist())
