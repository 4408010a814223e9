"""What an audit reports, as `--json` gives it. docs/guide/deploying.md has the meanings."""

from typing import TypedDict

from protocol.wire import Encoding


class MethodScore(TypedDict):
    """How often one of the server's methods names the right label."""

    accuracy: float
    ci95: list[float]


class LabelScores(TypedDict):
    """Those of the server's best method, and then of each."""

    label_accuracy: float
    ci95: list[float] | None
    beats_chance: bool
    best_method: str | None
    methods: dict[str, MethodScore]


class RepeatScores(TypedDict):
    """How often the server tells which earlier request a later one repeats."""

    linked: float
    ci95: list[float]
    chance: float
    beats_chance: bool


class Baselines(TypedDict):
    """The accuracy of a server that sees nothing, and of one that sees the plain rows."""

    majority_rate: float
    plaintext_accuracy: float


class StrategyScores(LabelScores, Baselines):
    """What the server learns from one strategy's requests."""

    strategy: str
    positions_found: float | None
    repeats: RepeatScores | None


class AuditDocument(TypedDict):
    """An audit's conditions and results."""

    version: int
    dataset: str
    queries: int
    sample_rows: int
    features: int
    keys: int
    encoding: Encoding
    seed: int
    results: list[StrategyScores]
    notes: list[str]
