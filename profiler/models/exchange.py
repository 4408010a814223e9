"""`model.kind: exchange`: a bare request and reply."""

from typing_extensions import override

from profiler.base.streams import Stream
from profiler.models.model import Model
from profiler.models.setup import Deployment, Setup, Use
from profiler.scenario.problems import SettingError
from profiler.scenario.schema import ExchangeModel
from protocol.exchange import Exchange
from protocol.strategy import Strategy

_MAX_LIVE_BYTES = 1e9


class BareExchange(Model):
    """Messages of stated sizes, with no model behind them."""

    built_in = ("server",)
    default_strategies = ("server",)
    spec: ExchangeModel

    @override
    def name(self, index: int) -> str:
        return "exchange"

    @override
    def check_use(self, use: Use) -> None:
        largest = max(self.spec.request_bytes, self.spec.reply_bytes)
        if use.depth == "live" and largest > _MAX_LIVE_BYTES:
            raise SettingError(self.which, "a live exchange may carry up to 1 GB each way")

    @override
    def deployed(self, index: int, use: Use) -> Deployment:
        return _Padding(self, is_live=use.depth == "live")


class _Padding(Deployment):
    def __init__(self, source: BareExchange, is_live: bool) -> None:
        super().__init__(None, source.built_in)
        self.inputs = [None] if is_live else None
        self._request_bytes = max(round(source.spec.request_bytes), 1)
        self._reply_bytes = max(round(source.spec.reply_bytes), 1)

    @override
    def strategy(self, name: str, setup: Setup, stream: Stream) -> Strategy:
        is_live = self.inputs is not None
        return Exchange(self._request_bytes, self._reply_bytes, setup.transport, live=is_live)
