"""The nearest public equivalents of the two papers' data."""

import re
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from cohortlens.errors import InputError, some_of, suggestion
from cohortlens.io.karyotypes.mitelman import is_lymphoid
from cohortlens.io.karyotypes.read import read_karyotypes
from cohortlens.io.public.datasets import DATASETS
from cohortlens.io.public.download import fetch
from cohortlens.io.tables.files import Source

NETWORKS = ("hprd", "string", "biogrid")
_COHORTS = ("tcga-sarc", "target-os")
# In a barcode, the sample types 10 to 19 are normal tissue.
_NORMAL = re.compile(r"\b(?:TCGA|TARGET)-\w+-\w+-1\d\S*")


@dataclass(frozen=True)
class PublicData:
    """A path or a list of paths for each study parameter; and terms, citations and dates."""

    files: dict[str, Any]
    notes: tuple[str, ...]
    downloaded: dict[str, str]  # each file's name, and the day (UTC) on which it was downloaded
    exclude: tuple[str, ...] = ()  # samples that are in the files, but not of the cohort


def public_sarcoma(network: str | None = "hprd") -> PublicData:
    """TCGA's adult sarcomas and TARGET's pediatric osteosarcomas, on a public network.

    With `network=None` no network is downloaded, for a user who brings one.
    """
    if network is not None and network not in NETWORKS:
        raise InputError(f"There is no public network '{network}'. {suggestion(network, NETWORKS)}")
    fetched = {name: fetch(name) for name in (*_COHORTS, network, "hgnc") if name}
    files: dict[str, Any] = {
        "expression": [fetched[name]["expression"] for name in _COHORTS],
        "samples": [fetched[name]["samples"] for name in _COHORTS],
        "gene_map": [fetched[name]["gene_map"] for name in (_COHORTS[0], "hgnc")],
    }
    if network:
        files["network"] = fetched[network]["network"]
    note = "The paper's pediatric samples are not public, so TARGET's osteosarcomas stand in."
    normal = [
        s for path in files["expression"] for s in _NORMAL.findall(next(Source(path).lines()))
    ]
    note += f" Samples of normal tissue are left out: {some_of(normal)}." * bool(normal)
    return replace(_described(files, fetched, note), exclude=tuple(normal))


def public_karyotypes() -> tuple[pd.DataFrame, PublicData]:
    """The Mitelman database's lymphoid cases, as `read_karyotypes` gives a table."""
    files = fetch("mitelman")
    everything = read_karyotypes(files["karyotypes"])
    lymphoid = list(filter(is_lymphoid, everything["disease"].dropna().unique()))
    table = everything[everything["disease"].isin(lymphoid)].reset_index(drop=True)
    if table.empty:
        raise InputError(
            f"{files['karyotypes'].name} has no lymphoid diagnosis, so its layout may have "
            "changed. Export the cases from the database's site, and give that file as karyotypes."
        )
    note = (
        f"Of the database's {len(everything):,} karyotypes, the {len(table):,} with one of "
        f"{len(lymphoid):,} lymphoid diagnoses were taken."
    )
    return table, _described(files, {"mitelman": files}, note)


def _described(files: dict[str, Any], fetched: dict[str, dict[str, Path]], note: str) -> PublicData:
    notes = [note]
    downloaded: dict[str, str] = {}
    for name, paths in fetched.items():
        dataset = DATASETS[name]
        days = {path.name: _day(path) for path in paths.values()}
        downloaded |= days
        notes.append(
            f"{dataset.title}, downloaded on {max(days.values())}. "
            f"Terms: {dataset.terms} Cite: {dataset.citation}"
        )
    return PublicData(files, tuple(notes), downloaded)


def _day(path: Path) -> str:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC).date().isoformat()
