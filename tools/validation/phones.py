"""The phones' prices against published latencies and energies, with whole families left out.

Models of one family, such as the ResNets, are too alike to test one another. Several times of a
model on one chip count as their median, and only times on the cores that `threads` selects are
used. A model is a transformer if matrix products are more than a fifth of its multiply-adds.

The form of the model was chosen with these cases in view, and the rate of attention's heads was
picked from eight candidates. Only RegNet has grouped convolutions, so a fit without it cannot learn
that TFLite runs them slowly. In TFLite 2.15 a transformer typically takes 1.6 times its estimate,
and SegFormer and FastViT three or four times. `tools/refit/reference.py` names the five of AI Hub's
models that are left out.

The energies are DeepEn2023's, of single convolutions on an unnamed phone of the Pixel 4's class,
with no latencies. A kernel's shape changes the energy of a multiply-add, and the product does not
know that shape.
"""

from collections import defaultdict
from itertools import permutations

import numpy as np

import profiler
from devices.kernels import is_like_transformer
from devices.processor import Processor
from devices.specs.kernels import Rates
from profiler.models.layered.measurements import measured_time
from profiler.scenario.kinds.layered import Measurement
from protocol.layered.model import in_precision
from tools.refit import energy, fit, plan, reference
from tools.refit.reference import Setting, shipped

TARGETS = {
    "CNNs on a CPU": (0.12, 0.40),
    "CNNs on a GPU": (0.12, 0.40),
    "Today's runtimes on a CPU or GPU": (0.35, None),
    "CNNs on an NPU, from the file": (0.18, 0.51),
    "Transformers on an NPU, from the file": (0.38, 0.70),
}
"""For the median and the p90."""


def with_rates(setting, rates, threads=1):
    """A catalogue machine that runs on one unit, with some of that unit's rates replaced."""
    machine = shipped(setting.machine)
    fields = {name: getattr(rates, name) for name in rates.model_fields_set}
    if setting[1:] == ("cpu", "fp32"):
        kernels = {f"kernel_{name}": value for name, value in fields.items()}
        changes = {"compute": machine.compute.model_copy(update=kernels)}
    else:
        unit = getattr(machine, setting.unit)
        own = getattr(unit, setting.precision).model_copy(update=fields)
        changes = {setting.unit: unit.model_copy(update={setting.precision: own})}
    return machine.model_copy(update={**changes, "unit": setting.unit, "threads": threads})


class LeftOut:
    """Prices each run on a machine whose rates were fitted without the run's family."""

    def __init__(self, shared):
        every = reference.runs(shared)
        self.runs = [run for run in every if run.takes_fastest_cores and run.setting.unit != "dsp"]
        self.folds = fit.Folds(every)
        self._machines = {}
        blackbox = {"kind": "blackbox", "input": "1 kB", "output": "1 kB"}
        measured = [{"device": "pixel4", "latency": "1 ms"}]
        self._scenario = profiler.load_scenario({"model": blackbox | {"measured": measured}})

    def rates(self, run):
        return self.folds.without(run.family).rates[run.setting]

    def machine(self, run):
        key = run.family, run.setting, run.threads
        if key not in self._machines:
            self._machines[key] = with_rates(run.setting, self.rates(run), run.threads)
        return self._machines[key]

    def from_counts(self, run):
        """The price over the published time."""
        work = in_precision(run.work, run.setting.precision)
        return Processor(self.machine(run))[work].seconds / run.seconds

    def scaled(self, known, run, counted):
        """The same for a time that is scaled from another run of the model."""
        return self.scaled_time(known, run, counted).seconds / run.seconds

    def scaled_time(self, known, run, counted):
        measurement = Measurement.model_construct(
            device=known.setting.machine,
            unit=known.setting.unit,
            precision=known.setting.precision,
            threads=known.threads,
            latency_s=known.seconds,
        )
        model = self._scenario.model.model_copy(update={"measured": (measurement,)})
        scenario = self._scenario.model_copy(update={"model": model, "device": self.machine(known)})
        counts = [run.work] if counted else []
        precision = run.setting.precision
        return measured_time(scenario, self.machine(run), counts, precision, stated=True)

    def pairs(self):
        """Each two runs of one model on two phones, in both orders."""
        by_model = defaultdict(list)
        for run in self.runs:
            if run.threads <= 2 and run.source not in plan.FEW_TIMES:
                by_model[run.source, run.model].append(run)
        for runs in by_model.values():
            for known, run in permutations(runs, 2):
                if known.setting.machine != run.setting.machine:
                    yield known, run


def spread(check, ratios, targets=(None, None)):
    errors = np.quantile(np.abs(np.array(ratios) - 1), [0.5, 0.9])
    return [
        (f"{check} ({len(ratios):,})", statistic, float(error), target)
        for statistic, error, target in zip(("median", "p90"), errors, targets, strict=True)
    ]


def counts_ratios(left_out):
    """Each run that has counts, with its price over its published time."""
    return [(run, left_out.from_counts(run)) for run in left_out.runs if run.work]


def group_of(run):
    """The kind of case that a run is."""
    if run.setting.unit == "npu":
        return f"{'Transformers' if is_like_transformer(run.work) else 'CNNs'} on an NPU"
    if run.is_outdated:
        return "Transformers in TFLite 2.15"
    if run.source in plan.FEW_TIMES:
        return "Today's runtimes on a CPU or GPU"
    if fit.is_unlearnable(run):
        return "RegNet on a CPU"
    return f"CNNs on a {run.setting.unit.upper()}"


def counts_figures(left_out):
    groups = defaultdict(list)
    for run, ratio in counts_ratios(left_out):
        group = group_of(run)
        groups[group].append(ratio)
        if run.setting.unit == "npu" and run.model in reference.stored_counts():
            groups[f"{group}, from the file"].append(ratio)
        if run.setting.unit == "npu" and run.family == "decoder":
            groups["Decoders on an NPU"].append(ratio)
    found = []
    for group, ratios in sorted(groups.items()):
        found += spread(f"From counts, {group}", ratios, TARGETS.get(group, (None, None)))
    return found


def _are_alike(known, run):
    """Whether two runs have the same unit, precision and threads."""
    return known.setting[1:] == run.setting[1:] and known.threads == run.threads


def scaling_ratios(left_out, counted):
    """Each run that is scaled from a like run on another phone, with that time over its own."""
    return [
        (run, left_out.scaled(known, run, counted))
        for known, run in left_out.pairs()
        if _are_alike(known, run) and (run.work or not counted)
    ]


def scaling_figures(left_out):
    unlike = [
        (known, run)
        for known, run in left_out.pairs()
        if not _are_alike(known, run) and known.threads == run.threads == 1
    ]
    groups = {
        "no counts": ([ratio for _, ratio in scaling_ratios(left_out, False)], (0.12, 0.50)),
        "with counts": ([ratio for _, ratio in scaling_ratios(left_out, True)], (0.12, 0.50)),
        "and to another unit or precision, no counts": (
            [left_out.scaled(*pair, False) for pair in unlike],
            (None, None),
        ),
    }
    found = []
    for name, (ratios, targets) in groups.items():
        found += spread(f"Phone to phone, {name}", ratios, targets)
    return found


def _energy_j(machine, work):
    cost = Processor(machine)[work]
    return cost.unit_j + cost.seconds * machine.awake_w


def _energy_ratios(convolutions, group_of):
    """By unit, each price over the metered energy, with the convolution's group left out."""
    settings = {unit: Setting(plan.METERED, unit, one) for unit, one in energy.PRECISIONS.items()}
    phone = shipped(plan.METERED)
    rates = {one: phone.rates_on(one.unit)[one.precision] for one in settings.values()}
    ratios = {unit: [] for unit in settings}
    for group in sorted(set(map(group_of, convolutions))):
        powers = energy.fit_powers([one for one in convolutions if group_of(one) != group], rates)
        for one in convolutions:
            if group_of(one) == group:
                setting = settings[one.unit]
                machine = with_rates(setting, Rates.model_construct(**powers[one.unit]))
                work = in_precision(one.work, setting.precision)
                ratios[one.unit].append(_energy_j(machine, work) / one.joules)
    return ratios


def energy_figures(shared):
    """The convolutions have no families, so they are grouped in two other ways."""
    convolutions = reference.convolutions(shared)
    ratios = _energy_ratios(convolutions, lambda one: one.side)
    check = "One convolution's energy, an input size left out"
    found = spread(check, ratios["cpu"] + ratios["gpu"], (0.15, None))
    for unit, own in ratios.items():
        found += spread(f"One convolution's energy, {unit.upper()}", own)
    ratios = _energy_ratios(convolutions, lambda one: one.shape)
    check = "One convolution's energy, a kernel size and stride left out"
    found += spread(check, ratios["cpu"] + ratios["gpu"])
    phone = shipped(plan.METERED)
    runs = reference.table(shared, "energy_runs")
    watts = np.median([float(run["power_w"]) - float(run["power_before_w"]) for run in runs])
    priced_w = phone.compute.kernel_power_w + phone.awake_w
    check = "One core's power, against whole models on another phone"
    return [*found, (check, "median", abs(priced_w / watts - 1), None)]


def figures(shared):
    left_out = LeftOut(shared)
    return counts_figures(left_out) + scaling_figures(left_out) + energy_figures(shared)
