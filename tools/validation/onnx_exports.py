"""Published networks as exporters and onnxruntime's tools write them: priced, and cut over a socket.

No costs are supplied in `model.operators`. The transformers read 16 tokens. Each form is run at its
first, middle and last cut, and compared with the whole file in plain onnxruntime.
"""

import asyncio
import logging
import sys
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

import profiler
from profiler.deploy.elm_client import infer_all
from profiler.engine.measurement.address import access_to
from profiler.models.layered.graph import model_of
from protocol.layered.strategies import Cut
from protocol.strategy import Transport
from tests.protocol.processes import served
from tools.validation.onnx_live import MINILM, MINILM_REVISION, TOKENS

SAMPLED_CUTS = 3
SAME = 1e-4
"""The relative distance of a split's answer from the whole file's."""


class Network(NamedTuple):
    name: str
    path: Path
    dims: dict
    feed: dict
    macs: float
    """Worked out by hand, or published."""
    forms: tuple[str, ...]
    architecture: dict | None = None
    """For onnxruntime's optimiser of transformers."""


class Outcome(NamedTuple):
    layers: int
    macs_error: float
    memory_error: float
    """Against the size of its files."""
    shift: float


def transformer_macs(blocks, width, tokens, vocabulary=0):
    block = 12 * width**2 + 2 * tokens * width
    return tokens * (blocks * block + width * vocabulary)


def minilm():
    from huggingface_hub import hf_hub_download

    ids = np.array([TOKENS])
    return Network(
        "MiniLM",
        Path(hf_hub_download(**MINILM, revision=MINILM_REVISION)),
        {"batch_size": 1, "sequence_length": ids.size},
        {"input_ids": ids, "attention_mask": np.int64(ids > 0), "token_type_ids": 0 * ids},
        transformer_macs(6, 384, ids.size),
        ("float", "dynamic", "fused", "fused dynamic"),
        {"model_type": "bert", "num_heads": 12, "hidden_size": 384},
    )


def exported(folder):
    """The networks that `export_networks.py` wrote there."""
    ids = np.array([TOKENS])
    image = np.random.default_rng(2).standard_normal((1, 3, 224, 224), np.float32)
    return [
        Network(
            "ResNet-50",
            folder / "resnet50.onnx",
            {},
            {"x": image},
            4.089e9,
            ("float", "qdq", "qoperator", "optimised"),
        ),
        Network(
            "GPT-2",
            folder / "gpt2.onnx",
            {"sequence_length": ids.size},
            {"input_ids": ids, "attention_mask": np.int64(ids > 0)},
            transformer_macs(12, 768, ids.size, 50257),
            ("float", "dynamic", "fused"),
            {"model_type": "gpt2", "num_heads": 12, "hidden_size": 768},
        ),
    ]


def in_form(network, form, folder):
    """The network's file after each of the steps that `form` names."""
    import onnx

    from tests.protocol.layered import networks

    if form == "float":
        return network.path
    path = folder / f"{network.name}-{form.replace(' ', '-')}.onnx"
    model = onnx.load(network.path)
    del model.graph.value_info[:]  # the quantiser transposes weights, and leaves these stale
    logging.disable(logging.WARNING)
    try:
        if form.startswith("fused"):
            from onnxruntime.transformers.optimizer import optimize_by_fusion

            model = optimize_by_fusion(model, **network.architecture).model
            if "com.microsoft" not in {one.domain for one in model.opset_import}:
                model.opset_import.add(domain="com.microsoft", version=1)
        onnx.save(model, path)
        step = form.removeprefix("fused").strip()
        return networks.converted(path, step) if step else path
    finally:
        logging.disable(logging.NOTSET)


def outcome(network, path):
    """Price it from a scenario, and run some cuts against `profiler serve FILE`."""
    from protocol.layered.onnx.files import data_files
    from tests.protocol.layered import graphs

    spec = {"kind": "onnx", "file": str(path), "dims": network.dims}
    scenario = profiler.load_scenario({"model": spec, "strategies": ["device"], "device": "pixel6"})
    (row,) = profiler.predict(scenario).rows
    model = model_of(scenario.model)
    macs = sum(layer.on_device.kernel_macs for layer in model.layers)
    size = sum(file.stat().st_size for file in (path, *data_files(path)))
    expected = graphs.whole(path, network.feed)
    inputs = [network.feed[name] for name in model.crossing[0]]
    cuts = np.linspace(1, len(model.layers) - 1, SAMPLED_CUTS).round().astype(int).tolist()
    shifts = []
    with served(path, *(f"--dim={name}={n}" for name, n in network.dims.items())) as (_, urls):
        access = access_to(urls["websocket"], None, None)
        for cut in cuts:
            strategy = Cut(model, cut, Transport("float32", 120))
            (answer,) = asyncio.run(infer_all(strategy, [inputs], access, lambda *_: None))
            shifts.append(graphs.distance(answer, expected))
    return Outcome(
        len(model.layers), macs / network.macs - 1, row["memory_bytes"] / size - 1, max(shifts)
    )


def figures(folder, exports):
    networks = exported(exports) if exports else []
    if not exports:
        print("  ResNet-50 and GPT-2: not run, as they need --exports FOLDER", file=sys.stderr)
    try:
        networks.insert(0, minilm())
    except (ImportError, OSError) as error:
        print(f"  MiniLM: not run, as it needs a download: {error}", file=sys.stderr)
    for network in networks:
        for form in network.forms:
            if "fused" in form and not find_spec("sympy"):
                print(f"  {network.name}, {form}: not run, as it needs sympy", file=sys.stderr)
                continue
            found = outcome(network, in_form(network, form, folder))
            check = f"{network.name}, {form} ({found.layers} layers)"
            print(f"  {check}: {found}", file=sys.stderr)
            yield check, "multiply-adds", abs(found.macs_error), 0.02
            yield check, "memory, against the file", abs(found.memory_error), None
            yield check, "live cuts change the answer", float(found.shift > SAME), 0
