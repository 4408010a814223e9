"""`model.kind: exchange`: a bare request and reply."""

from typing import Self

from typing_extensions import override

from profiler.base.streams import Stream
from profiler.models.setup import ModelSetup, Use
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import ExchangeModel, Scenario
from protocol.exchange import Exchange
from protocol.strategy import Strategy, Transport

_MAX_LIVE_BYTES = 1e9


class ExchangeSetup(ModelSetup):
    """Messages of stated sizes, with no model behind them."""

    built_in = ("server",)
    default_strategies = ("server",)
    model = None

    @classmethod
    @override
    def make(cls, scenario: Scenario, index: int, use: Use) -> Self:
        setup = cls(scenario, "exchange")
        if use.depth == "live":
            setup.inputs = [None]
        return setup

    @classmethod
    @override
    def check_use(cls, scenario: Scenario, use: Use) -> None:
        if use.depth == "live" and max(_sizes(scenario)) > _MAX_LIVE_BYTES:
            raise SettingError("model", "a live exchange may carry up to 1 GB each way")

    def _built_in(self, name: str, transport: Transport, stream: Stream) -> Strategy:
        return Exchange(*_sizes(self.scenario), transport, live=self.inputs is not None)


def _sizes(scenario: Scenario) -> tuple[int, int]:
    assert isinstance(scenario.model, ExchangeModel)
    request_bytes = max(round(scenario.model.request_bytes), 1)
    reply_bytes = max(round(scenario.model.reply_bytes), 1)
    return request_bytes, reply_bytes
