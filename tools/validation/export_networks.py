"""Exports published networks to ONNX with PyTorch: `python export_networks.py FOLDER`.

It is run in an environment of its own, with torch, transformers, onnx and onnxscript.
"""

import sys
from pathlib import Path

import torch
import transformers


class Logits(torch.nn.Module):
    """A transformers model with one input and one output."""

    def __init__(self, model, **options):
        super().__init__()
        self.model = model
        self.options = options

    def forward(self, x):
        return self.model(x, **self.options).logits


class Masked(Logits):
    """A language model that also takes a mask."""

    def forward(self, input_ids, attention_mask):
        return self.model(input_ids, attention_mask=attention_mask, use_cache=False).logits


def export(folder):
    gpt2 = transformers.AutoModelForCausalLM.from_pretrained(
        "openai-community/gpt2", attn_implementation="eager"
    )
    ids = torch.ones((1, 16), dtype=torch.int64)
    names = ["input_ids", "attention_mask"]
    torch.onnx.export(
        Masked(gpt2).eval(),
        (ids, ids.clone()),
        folder / "gpt2.onnx",
        input_names=names,
        output_names=["logits"],
        dynamic_shapes=[{1: "sequence_length"}] * 2,
    )
    resnet = transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    torch.onnx.export(
        Logits(resnet).eval(),
        (torch.zeros(1, 3, 224, 224),),
        folder / "resnet50.onnx",
        input_names=["x"],
        output_names=["logits"],
    )


if __name__ == "__main__":
    export(Path(sys.argv[1]))
