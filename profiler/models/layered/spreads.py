"""The places where a scenario holds the spread of measured times."""

import math
from collections.abc import Sequence
from statistics import fmean

from profiler.scenario.kinds.layered import LayeredModel, Measurement
from profiler.scenario.kinds.pipeline import PipelineModel
from profiler.scenario.schema import Scenario
from profiler.scenario.settings import with_value, with_values

_MOST_EACH = 200


def has_spread(scenario: Scenario) -> bool:
    """Whether some measured time differs from one inference to the next."""
    if scenario.device.spread or scenario.server.spread or len(scenario.link.delays_s) > 1:
        return True
    return varies(scenario.model) or varies(scenario.server_model)


def varies(model: object) -> bool:
    """Whether the times that were measured of a model differ from one inference to the next."""
    if isinstance(model, PipelineModel):
        return any(map(varies, model.stages))
    if not isinstance(model, LayeredModel):
        return False
    is_repeated = len(by_setting(model.measured)) < len(model.measured)
    return is_repeated or any(one.spread for one in model.measured)


def without_spread(scenario: Scenario) -> Scenario:
    """With each spread replaced by its mean."""
    if not has_spread(scenario):
        return scenario
    delays_s = scenario.link.delays_s
    steady = {
        "device.spread": (),
        "server.spread": (),
        "link.delays": (fmean(delays_s),) if delays_s else (),
    }
    models = {"model": scenario.model, "server_model": scenario.server_model}
    means = {key: _steady(one) for key, one in models.items() if isinstance(one, LayeredModel)}
    return with_values(scenario, steady).model_copy(update=means)


def _steady(model: LayeredModel) -> LayeredModel:
    if isinstance(model, PipelineModel):
        return model.model_copy(update={"stages": tuple(map(_steady, model.stages))})
    means = []
    for alike in by_setting(model.measured):
        mean: dict[str, object] = {"latency_s": fmean(one.latency_s for one in alike), "spread": ()}
        starts_s = [one.cold_start_s for one in alike if one.cold_start_s is not None]
        mean |= {"load_s": fmean(starts_s) if starts_s else None, "first_inference_s": None}
        means.append(alike[-1].model_copy(update=mean))
    return with_value(model, "measured", tuple(means))


def by_setting(measured: Sequence[Measurement]) -> list[list[Measurement]]:
    """The entries in groups that were measured in the same way."""
    groups: dict[object, list[Measurement]] = {}
    for one in measured:
        groups.setdefault(one.setting, []).append(one)
    return list(groups.values())


def spread_of(measured: Sequence[Measurement]) -> tuple[float, ...]:
    """Equally likely times, to which each entry adds as many as the others.

    Entries that were measured in the same way differ by chance, so that is part of the spread.
    """
    samples = []
    for alike in by_setting(measured):
        mean_s = fmean(one.latency_s for one in alike)
        for one in alike:
            times = sorted(one.spread) or [1.0]
            scale = one.latency_s / mean_s / fmean(times)
            samples.append([time * scale for time in times])
    size = min(math.lcm(*map(len, samples)), _MOST_EACH)
    pooled = [
        sample[int((place + 0.5) * len(sample) / size)]
        for sample in samples
        for place in range(size)
    ]
    return tuple(pooled) if pooled and min(pooled) < max(pooled) else ()
