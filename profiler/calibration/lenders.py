"""Machines that lend a calibrated one what was not measured."""

from devices.specs.base import Source
from devices.specs.machine import Machine
from profiler.models.loader import load_unchecked

RADIO_LENDER = "nexus6"
LENT_RADIO = Source(basis="assumed", source="The Nexus 6's", range=(0.1, 2))


def machine_named(name: str) -> Machine:
    """From the catalogue or a file, as a scenario's `device` would be."""
    return load_unchecked({"device": name, "model": {"kind": "exchange"}}).device
