"""`model.kind: elm`: the paper's model, trained on a dataset or priced from its shape."""

import uuid
import weakref
from collections.abc import Callable, Hashable
from functools import lru_cache

import numpy as np
from threadpoolctl import threadpool_limits
from typing_extensions import override

from devices.processor import Processor
from profiler.base.streams import Stream, generator, seed_for
from profiler.models.classifiers import LabelledDeployment, LabelledModel
from profiler.models.data import Data, data_of, labels_of
from profiler.models.setup import Deployment, Output, Setup, Use
from profiler.results.rows import ModelFacts, Pads
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import ElmModel, Scenario
from protocol.elm.model import Elm
from protocol.elm.network import HiddenLayer, Scaler, Solver, decide, outputs_for
from protocol.elm.pads import PadFile, stored_bytes
from protocol.elm.ring import MAX_FEATURES as MAX_MASKED_FEATURES
from protocol.elm.ring import SEED_BYTES, Pad
from protocol.elm.strategies import Masked, Split, Unsplit, on_server
from protocol.elm.trainer import Activation, DevicePart, check_keys, draw_keys, train
from protocol.errors import ModelError
from protocol.host import Work
from protocol.strategy import Strategy
from protocol.weights import BYTES_PER_VALUE, Residency
from protocol.wire import Array

MAX_TRAINING_BYTES = 8e9
_MADE_UP_ROWS = 32


class LearningMachine(LabelledModel):
    """An extreme learning machine."""

    built_in = ("device", "split", "server", "masked")
    default_strategies = ("device", "split")
    size_path = "model.hidden"
    spec: ElmModel

    @override
    def key(self, index: int) -> Hashable:
        model = self.spec
        data = data_of(self.scenario, index)
        if not (data.dataset.rows and model.train):
            return None
        return data, model.hidden, model.keys, model.solver, model.steepness

    @override
    def teacher(self, index: int) -> Callable[[Array], Array]:
        layer, part = self.prepare(index)
        return lambda x: decide(layer(x[:, part.keys[0]]) @ part.betas[0])

    @property
    @override
    def has_rows(self) -> bool:
        return all(self.key(index) for index in range(self.count))

    @override
    def prepare(self, index: int) -> tuple[HiddenLayer, DevicePart]:
        model = self.spec
        data = data_of(self.scenario, index)
        return _trained(data, model.hidden, model.keys, model.solver, model.steepness)

    @override
    def check(self) -> None:
        super().check()
        for index in range(self.count):
            data = data_of(self.scenario, index)
            try:
                check_keys(self.spec.keys, data.features)
            except ModelError as error:
                raise self.mistake("keys", f"on {data.name}: {error}") from None
            if "masked" in self.strategies and data.features > MAX_MASKED_FEATURES:
                raise SettingError(
                    "strategies",
                    f"on {data.name}: masking takes up to {MAX_MASKED_FEATURES:,} features",
                )

    @override
    def check_use(self, use: Use) -> None:
        model = self.spec
        for index in range(self.count):
            data = data_of(self.scenario, index)
            rows = data.dataset.rows if model.train and use.depth != "priced" else 0
            if rows or use.depth == "live":
                try:
                    check_training_size(
                        rows, data.features, model.hidden, model.keys * data.dataset.classes
                    )
                except ModelError as error:
                    cure = "`predict`, or `model.train: false`, prices a model of any size"
                    raise self.mistake("hidden", f"on {data.name}: {error}; {cure}") from None

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        model = self.spec
        data = data_of(self.scenario, index)
        elm = Elm(data.features, model.hidden, data.dataset.classes, model.keys)
        elm.on_device = Residency(model.weights, model.format, None if use.serving else use.folder)
        elm.on_server = Residency(model.server_weights, "raw", use.folder)
        deployment = ElmDeployment(elm, self.built_in)
        if data.dataset.note:
            deployment.notes.append(data.dataset.note)
        if data.dataset.rows and model.train and use.depth != "priced":
            elm.layer, elm.part = use.prepared or self.prepare(index)
            held = data.rows.held_out
            deployment.inputs = list(elm.part.scaler(data.encoder.transform(data.dataset, held)))
            deployment.labels = elm.part.labels
            deployment.truth = labels_of(data.dataset)[held]
        elif use.depth == "live":
            deployment.inputs = self._make_up(elm)
        return deployment

    def _make_up(self, elm: Elm) -> list[Array]:
        """Give it random weights, and return random rows. They take as long as real ones."""
        model = self.spec
        sizes = elm.features, elm.hidden, elm.classes, elm.keys
        rng = generator(self.scenario.seed, "made-up", *sizes)
        elm.layer = HiddenLayer.draw(elm.features, elm.hidden, model.solver, model.steepness, rng)
        betas = rng.standard_normal((elm.keys, elm.hidden, outputs_for(elm.classes)), np.float32)
        rows = rng.uniform(-1, 1, (_MADE_UP_ROWS, elm.features)).astype(np.float32)
        keys = draw_keys(elm.keys, elm.features, rng)
        labels = list(range(elm.classes))
        elm.part = DevicePart(
            elm.layer.id, keys, betas, Scaler.fit(rows), labels, Activation.of(elm.layer)
        )
        return list(rows)


class ElmDeployment(LabelledDeployment):
    """An extreme learning machine on one dataset."""

    model: Elm

    @override
    def loading(self, size: float) -> Work:
        return self.model.on_device.work(size / BYTES_PER_VALUE)

    @override
    def strategy(self, name: str, setup: Setup, stream: Stream) -> Strategy:
        transport = setup.transport
        if name == "masked":
            return Masked(self.model, transport, self._pads(setup.scenario, stream))
        if name == "split":
            return Split(self.model, transport, stream.choose)
        return Unsplit(self.model) if name == "device" else on_server(self.model, transport)

    def _pads(self, scenario: Scenario, stream: Stream) -> Callable[[], Pad]:
        """A source of pads for one phone.

        A live phone spends them from a real file, stocked for its whole run. A simulated phone's
        are seeded.
        """
        elm = self.model
        workload = scenario.workload
        if not (elm.on_device.folder and elm.part):
            return lambda: elm.ring.pads([stream().randbytes(SEED_BYTES)])[0]
        path = elm.on_device.folder / f"{uuid.uuid4().hex}.sqlite"
        stock = PadFile(path, elm.part.pad_key, create=True, temporary=True)
        attempts = 1 + scenario.transport.retries
        stock.add(elm.ring, (workload.warmup + workload.inferences) * attempts)
        weakref.finalize(self, stock.close)
        return stock.take

    @override
    def facts(self, name: str, setup: Setup, answers: list[Output]) -> ModelFacts:
        return {"pads": self._pad_costs(setup.scenario)} if name == "masked" else {}

    def _pad_costs(self, scenario: Scenario) -> Pads:
        work = Masked.product_work(self.model)
        size = stored_bytes(self.model.hidden)
        on_device = Processor(scenario.device)[work]
        paced = scenario.workload.loop == "open"
        return {
            "bytes": size,
            "bytes_per_day": size * 86_400 / scenario.workload.interval_s if paced else None,
            "making_on_device_s": on_device.seconds,
            "making_on_device_j": on_device.unit_j,
            "making_on_a_pc_s": Processor(scenario.server)[work].seconds,
        }


def check_training_size(rows: int, features: int, hidden: int, outputs: int) -> None:
    """Raise `ModelError` if making a model of this shape would take too much memory."""
    # The hidden values of all rows are held a few times over in float64, and the weights in three
    # widths.
    needed = hidden * (4 * 8 * rows + 16 * features + 8 * outputs)
    if needed > MAX_TRAINING_BYTES:
        limit = f"the limit is {MAX_TRAINING_BYTES / 1e9:g} GB"
        raise ModelError(
            f"{hidden:,} neurons need about {needed / 1e9:,.0f} GB of memory to make, but {limit}"
        )


@lru_cache(maxsize=2)
def _trained(
    data: Data, hidden: int, keys: int, solver: Solver, steepness: float
) -> tuple[HiddenLayer, DevicePart]:
    dataset = data.dataset
    rows = data.rows.training
    seed = seed_for(data.seed, "model", dataset.digest, hidden, keys, solver, steepness)
    x = data.encoder.transform(dataset, rows)
    with threadpool_limits(1):  # sums in another order could change a label
        return train(
            x,
            labels_of(dataset)[rows],
            hidden=hidden,
            keys=keys,
            solver=solver,
            steepness=steepness,
            seed=seed,
        )
