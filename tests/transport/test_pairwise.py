"""However all pairs are run, stopped and resumed, the matrix is the same to the last bit."""

import itertools
import os
import signal
import socket
import subprocess
import sys
import time
from dataclasses import replace

import networkx as nx
import numpy as np
import pandas as pd
import pytest

from cohortlens.errors import InputError
from cohortlens.network import Network
from cohortlens.transport import checkpoint, emd, emd_of_pairs, pairwise_emd, transport_plan
from cohortlens.transport.solver.solve import Solver

GENES, SAMPLES = 200, 24
PAIRS = SAMPLES * (SAMPLES - 1) // 2
NETWORK = Network.from_networkx(nx.barabasi_albert_graph(GENES, 2, seed=0))
WITH_LENGTHS = replace(NETWORK, lengths=np.random.default_rng(0).uniform(0.1, 2, NETWORK.n_edges))
# Many flows are optimal here, and their costs would round differently.
WITH_TIES = replace(NETWORK, lengths=np.random.default_rng(0).choice([0.3, 0.6], NETWORK.n_edges))
MEASURES = pd.DataFrame(np.random.default_rng(1).dirichlet(np.ones(GENES), SAMPLES).T).add_prefix(
    "s"
)


@pytest.fixture(scope="module")
def expected():
    return pairwise_emd(MEASURES, NETWORK, n_jobs=1)


@pytest.fixture
def solves(monkeypatch):
    """Grows by one for each pair of the cohort that is solved."""
    calls, distances = [], Solver.distances

    def counting(self, pairs):
        for distance in distances(self, pairs):
            if len(self.layout.genes) == GENES:
                calls.append(1)
            yield distance

    monkeypatch.setattr(Solver, "distances", counting)
    return calls


@pytest.mark.parametrize("network", [NETWORK, WITH_LENGTHS, WITH_TIES])
def test_threads_and_order_change_nothing(network):
    one = pairwise_emd(MEASURES, network, n_jobs=1)
    turned = pairwise_emd(MEASURES.iloc[::-1, ::-1], network, n_jobs=3)
    assert one.equals(turned.iloc[::-1, ::-1])
    assert one.equals(one.T)
    for seed, (first, second) in enumerate(itertools.permutations(MEASURES.columns[::5], 2)):
        a, b = MEASURES[first], MEASURES[second]
        assert one.loc[first, second] == emd(a, b, network)
        assert one.loc[first, second] == transport_plan(a, b, network, seed or None).cost


def test_a_network_edited_in_place_meets_no_stale_solver():
    network = replace(WITH_LENGTHS, lengths=WITH_LENGTHS.lengths.copy())
    before = emd(MEASURES["s0"], MEASURES["s1"], network)
    network.lengths[:] *= 2
    assert emd(MEASURES["s0"], MEASURES["s1"], network) == 2 * before


def test_one_sample_and_identical_samples(solves, expected):
    assert pairwise_emd(MEASURES[["s0"]], NETWORK).to_numpy().tolist() == [[0]]
    found = pairwise_emd(MEASURES[["s0", "s1"]].assign(twin=MEASURES["s0"]), NETWORK)
    assert found["twin"].tolist() == [0, expected.loc["s0", "s1"], 0]
    assert len(solves) == 1


def test_added_samples_solve_only_the_new_pairs(tmp_path, solves, expected):
    pairwise_emd(MEASURES.iloc[:, 1::2].add_prefix("renamed"), NETWORK, checkpoint=tmp_path)
    assert pairwise_emd(MEASURES, NETWORK, checkpoint=tmp_path).equals(expected)
    assert pairwise_emd(MEASURES.iloc[:, :5], NETWORK, checkpoint=tmp_path).equals(
        expected.iloc[:5, :5]
    )
    found = emd_of_pairs(MEASURES, NETWORK, [("s9", "s2")], checkpoint=tmp_path)
    assert found.tolist() == [expected.loc["s2", "s9"]]
    assert len(solves) == PAIRS


def test_changed_input_reuses_no_stale_value(tmp_path, solves):
    few = MEASURES.iloc[:, :6]
    pairwise_emd(few, NETWORK, checkpoint=tmp_path)
    for measures, network, new_pairs in [
        (few.assign(s0=MEASURES["s20"]), NETWORK, 5),
        (few, WITH_LENGTHS, 15),
        (few, replace(NETWORK, lengths=np.full(NETWORK.n_edges, 2.0)), 15),
        (few, Network.from_edges(NETWORK.edges.iloc[1:]), 15),
        (few, NETWORK.rename({0: 1, 1: 0}), 15),
    ]:
        solves.clear()
        found = pairwise_emd(measures, network, checkpoint=tmp_path)
        assert len(solves) == new_pairs
        assert found.equals(pairwise_emd(measures, network))


def test_damaged_blocks_are_solved_again(tmp_path, solves, expected):
    pairwise_emd(MEASURES, NETWORK, checkpoint=tmp_path)
    flipped, cut, emptied, *_ = blocks = sorted(tmp_path.glob("*/*.npz"))
    lost = 0
    for path in blocks[:3]:
        with np.load(path) as block:
            lost += len(block["distances"])
    content = bytearray(flipped.read_bytes())
    content[len(content) // 2] ^= 1
    flipped.write_bytes(content)
    cut.write_bytes(cut.read_bytes()[:-40])
    emptied.write_bytes(b"")
    solves.clear()
    assert pairwise_emd(MEASURES, NETWORK, checkpoint=tmp_path).equals(expected)
    assert len(solves) == lost


def test_another_format_is_not_read(tmp_path, solves, monkeypatch):
    pairwise_emd(MEASURES.iloc[:, :2], NETWORK, checkpoint=tmp_path)
    monkeypatch.setattr(checkpoint, "FORMAT", checkpoint.FORMAT + 1)
    pairwise_emd(MEASURES.iloc[:, :2], NETWORK, checkpoint=tmp_path)
    assert len(solves) == 2


def test_a_file_in_place_of_the_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write the checkpoint"):
        pairwise_emd(MEASURES, NETWORK, checkpoint=tmp_path / "file")


KILLED_RUN = """
import itertools, os, pathlib, runpy, signal, sys
from cohortlens.transport.solver.solve import Solver

tests, folder, step, fatal_call = runpy.run_path(sys.argv[1]), *sys.argv[2:]
owner = Solver if step == "_solve" else pathlib.Path
original, calls = getattr(owner, step), itertools.count()

def doomed(*arguments):
    if next(calls) == int(fatal_call):
        os.kill(os.getpid(), signal.SIGKILL)
    return original(*arguments)

setattr(owner, step, doomed)
tests["pairwise_emd"](tests["MEASURES"], tests["NETWORK"], n_jobs=2, checkpoint=folder)
"""


def test_a_run_killed_again_and_again_resumes(tmp_path, solves, expected):
    stored = [0]
    for step, fatal_call in [("_solve", "50"), ("replace", "5"), ("_solve", "70")]:
        command = [sys.executable, "-c", KILLED_RUN, __file__, tmp_path, step, fatal_call]
        assert subprocess.run(command, timeout=200).returncode == -signal.SIGKILL
        stored.append(len(list(tmp_path.glob("*/*.npz"))))
    assert stored == sorted(set(stored))
    assert pairwise_emd(MEASURES, NETWORK, checkpoint=tmp_path).equals(expected)
    assert 0 < len(solves) < PAIRS


def test_an_interrupt_stops_the_run_and_keeps_every_solved_pair(tmp_path, solves, expected):
    solve = Solver._solve

    def interrupted(*arguments):
        if len(solves) == 40:
            time.sleep(0.1)  # Lets the main thread get to its wait.
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.3)
        return solve(*arguments)

    # A shell starts background jobs with SIGINT ignored.
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.MonkeyPatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Solver, "_solve", interrupted)
        pairwise_emd(MEASURES, NETWORK, n_jobs=1, checkpoint=tmp_path)
    signal.signal(signal.SIGINT, handler)
    assert 40 < len(solves) < PAIRS / 2
    assert pairwise_emd(MEASURES, NETWORK, checkpoint=tmp_path).equals(expected)
    assert len(solves) <= PAIRS + 16  # At most the block in hand is solved twice.


def test_dask_survives_a_killed_worker(tmp_path, monkeypatch, solves, expected):
    import dask
    from distributed import Client, LocalCluster

    local = {"host": "127.0.0.1", "dashboard_address": None}
    scheduler = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        # By default Dask tries for 30 seconds to fetch a result from the dead worker.
        dask.config.set({"distributed.comm.timeouts.connect": "10s"}),
        LocalCluster(
            n_workers=2, threads_per_worker=1, scheduler_kwargs=scheduler, **local
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        few = MEASURES.iloc[:, :4]
        by_address = pairwise_emd(few, WITH_LENGTHS, client=cluster.scheduler_address)
        assert by_address.equals(pairwise_emd(few, WITH_LENGTHS))

        victim = min(client.run(os.getpid).values())
        store, blocks = checkpoint.Checkpoint.store, itertools.count()

        def store_and_kill(*arguments):
            store(*arguments)
            if next(blocks) == 3:
                os.kill(victim, signal.SIGKILL)

        monkeypatch.setattr(checkpoint.Checkpoint, "store", store_and_kill)
        monkeypatch.setattr("cohortlens.transport.pairwise.LANES", 1)  # For many small blocks.
        solves.clear()
        found = pairwise_emd(MEASURES, NETWORK, n_jobs=8, checkpoint=tmp_path, client=client)
        assert next(blocks) > 100  # More than are ever queued, so work went on after the kill.
        assert victim not in client.run(os.getpid).values()
    assert found.equals(expected)
    assert pairwise_emd(MEASURES, NETWORK, checkpoint=tmp_path).equals(expected)
    assert not solves


def test_a_client_that_cannot_work_is_refused():
    import dask

    with socket.socket() as deaf, dask.config.set({"distributed.comm.timeouts.connect": "0.2s"}):
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Dask scheduler answers"):
            pairwise_emd(MEASURES, NETWORK, client=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")
    with pytest.raises(InputError, match="Give a dask"):
        pairwise_emd(MEASURES, NETWORK, client=4)
