"""How all-pairs EMD grows with edges and with samples, and how soon it stops. Simulated data.

python benchmarks/emd_scaling.py
"""

import os
import signal
import tempfile
import threading
import time
import tracemalloc
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
from emd import compile_kernels
from emd_peers import lemon

from cohortlens.network import Network
from cohortlens.transport import invariant_measure, pairwise_emd


def cohort(genes, partners, samples):
    network = Network.from_networkx(nx.barabasi_albert_graph(genes, partners, seed=0))
    rng = np.random.default_rng(0)
    x = rng.uniform(5, 14, (genes, 1)) + rng.uniform(-1, 1, (genes, samples))
    pi = invariant_measure(pd.DataFrame(x), network)
    compile_kernels()
    return pi, network


def edges():
    print("| genes | edges | CPU ms a pair | ÷ first row | LEMON's ms |\n|--:|--:|--:|--:|--:|")
    times = []
    for genes, partners in (8000, 4), (8000, 40), (80_000, 4):
        pi, network = cohort(genes, partners, 10)
        start = time.process_time()
        pairwise_emd(pi, network, n_jobs=1)
        times.append((time.process_time() - start) / (10 * 9 / 2))
        _, peer = lemon(network, pi[0].to_numpy(), pi[1].to_numpy())
        print(
            f"| {genes:,} | {network.n_edges:,} | {1000 * times[-1]:.1f} "
            f"| {times[-1] / times[0]:.1f} | {1000 * peer:,.0f} |"
        )


def samples():
    print(
        "| samples, on 1,000 genes | measures and result, MB | peak allocated, MB |\n|--:|--:|--:|"
    )
    for count in 40, 400:
        pi, network = cohort(1000, 4, count)
        with tempfile.TemporaryDirectory() as folder:
            tracemalloc.start()
            distances = pairwise_emd(pi, network, n_jobs=1, checkpoint=folder)
            _, peak = tracemalloc.get_traced_memory()
            tracemalloc.stop()
        print(f"| {count} | {8 * (pi.size + distances.size) / 1e6:.1f} | {peak / 1e6:.1f} |")


def interrupts():
    print("| 8,000 genes | seconds from Ctrl-C to the prompt |\n|---|--:|")
    signal.signal(signal.SIGINT, signal.default_int_handler)
    pi, unit = cohort(8000, 4, 200)
    real = replace(unit, lengths=np.random.default_rng(0).uniform(0.1, 1, unit.n_edges))
    for title, network in ("unit lengths", unit), ("real lengths", real):
        with tempfile.TemporaryDirectory() as folder:
            pressed = time.perf_counter() + 1.5
            threading.Timer(1.5, os.kill, [os.getpid(), signal.SIGINT]).start()
            try:
                pairwise_emd(pi, network, checkpoint=folder)
            except KeyboardInterrupt:
                print(f"| {title} | {time.perf_counter() - pressed:.2f} |")


if __name__ == "__main__":
    for table in edges, samples, interrupts:
        table()
        print()
