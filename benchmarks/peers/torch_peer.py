"""SigLIP through transformers, in its own environment. Prints JSON."""

import json
import os
import sys
import time

import numpy as np
import torch
from PIL import Image
from transformers import AutoTokenizer, SiglipTextModel, SiglipVisionModel

SOURCE = {"pretrained_model_name_or_path": sys.argv[2], "revision": sys.argv[3]}
torch.set_grad_enabled(False)

if sys.argv[1] == "words":
    tokens = AutoTokenizer.from_pretrained(**SOURCE)(
        ["a horse"], padding="max_length", max_length=64, return_tensors="pt"
    )
    print(
        json.dumps(SiglipTextModel.from_pretrained(**SOURCE)(tokens.input_ids).pooler_output.shape)
    )
    sys.exit()

pictures = [Image.open(path).convert("RGB") for path in sys.argv[4:]]
model = SiglipVisionModel.from_pretrained(**SOURCE)


def prepare(pictures):
    pixels = np.stack([picture.resize((224, 224), Image.BICUBIC) for picture in pictures])
    return (torch.from_numpy(pixels).permute(0, 3, 1, 2) / 127.5 - 1).contiguous()


def rate(encode, patience=20):
    """Pictures a second, at the better of two batch sizes, each for `patience` seconds at most."""
    rates = []
    for size in (1, 8):
        encode(prepare(pictures[:size]))
        start = time.perf_counter()
        for first in range(0, len(pictures), size):
            encode(prepare(pictures[first : first + size]))
            if time.perf_counter() - start > patience:
                break
        rates.append((first + size) / (time.perf_counter() - start))
    return max(rates)


class Pooled(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.model = model

    def forward(self, pixels):
        return self.model(pixels).pooler_output


def through_openvino():
    os.environ["CI"] = "true"  # which turns OpenVINO's telemetry off
    sys.modules["openvino_telemetry"] = None  # and without its package, OpenVINO uses a stub
    import openvino

    converted = openvino.convert_model(Pooled().eval(), example_input=torch.zeros(1, 3, 224, 224))
    compiled = openvino.compile_model(converted, "CPU")
    return lambda pixels: compiled(np.asarray(pixels))


rates = {"PyTorch float32": rate(model), "OpenVINO": rate(through_openvino())}
model.to(torch.bfloat16)
print(json.dumps(rates | {"PyTorch bf16": rate(lambda pixels: model(pixels.bfloat16()))}))
