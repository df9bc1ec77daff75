"""Finished distances on disk, found again by the content of the network and of each measure.

A block is a NumPy archive named by its own SHA-256, so any damage shows. It is written under
another name and then renamed, so a killed run leaves a block whole or not at all.
"""

import hashlib
import io
import os
import uuid
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from cohortlens.errors import InputError
from cohortlens.network import Network
from cohortlens.transport.solver.layout import Floats, Integers

FORMAT = 1


def mass_key(mass: Integers) -> str:
    return hashlib.sha256(mass.astype("<i8").tobytes()).hexdigest()[:32]


def network_key(network: Network) -> str:
    """A digest of all that a distance depends on. Weights act through the measures alone."""
    digest = hashlib.sha256(f"{FORMAT} {len(network.genes)} {network.n_edges}".encode())
    for part in (network.tails, network.heads, network.lengths):
        if part is not None:
            digest.update(part.astype("<f8").tobytes())
    return digest.hexdigest()[:32]


class Checkpoint:
    """The blocks of one network, for the samples whose `mass_key`s are `keys`."""

    def __init__(self, folder: str | os.PathLike[str], network: Network, keys: list[str]) -> None:
        self.network = network_key(network)
        self.folder = Path(folder).expanduser() / f"emd-{self.network}"
        self.keys = keys
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None

    def blocks(self) -> Iterator[tuple[Integers, Floats]]:
        """The stored pairs of these samples, as positions in `keys`, with their distances."""
        position = {key: place for place, key in enumerate(self.keys)}
        for path in sorted(self.folder.glob("*.npz")):
            try:
                content = path.read_bytes()
            except OSError:  # An unreadable block is as good as a damaged one: solve it again.
                continue
            if hashlib.sha256(content).hexdigest() != path.stem:
                continue
            with np.load(io.BytesIO(content), allow_pickle=False) as block:
                if block["format"] == FORMAT and block["network"] == self.network:
                    samples = np.array([position.get(key, -1) for key in block["keys"].tolist()])
                    pairs = samples[block["pairs"]]
                    wanted = (pairs >= 0).all(axis=1)
                    yield pairs[wanted], block["distances"][wanted]

    def store(self, pairs: Integers, distances: Floats) -> None:
        samples, within = np.unique(pairs, return_inverse=True)
        archive = io.BytesIO()
        np.savez_compressed(
            archive,
            format=FORMAT,
            network=self.network,
            keys=[self.keys[sample] for sample in samples],
            pairs=within.reshape(-1, 2),
            distances=distances,
        )
        content = archive.getvalue()
        draft = self.folder / f"{uuid.uuid4().hex}.part"
        try:
            draft.write_bytes(content)
            draft.replace(self.folder / f"{hashlib.sha256(content).hexdigest()}.npz")
        except OSError as error:
            raise self._unwritable(error) from None

    def _unwritable(self, error: OSError) -> InputError:
        return InputError(
            f"Cannot write the checkpoint in {self.folder.parent}: {error.strerror}. "
            "Give a folder that you can write to, with some space left."
        )
