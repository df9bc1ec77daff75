"""Simulated cohorts with planted truth, for the demo, the tests and the calibration."""

from cohortlens.examples.expression import (
    SimulatedExpression,
    simulate_expression,
    split_into_lanes,
)
from cohortlens.examples.karyotypes import simulate_karyotypes
from cohortlens.examples.lymphoid import PLANTED_PAIRS
from cohortlens.examples.topology import TopologyExample, topology_example

__all__ = [
    "PLANTED_PAIRS",
    "SimulatedExpression",
    "TopologyExample",
    "simulate_expression",
    "simulate_karyotypes",
    "split_into_lanes",
    "topology_example",
]
