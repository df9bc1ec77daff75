"""Real files of each kind. The expected values were read off the raw files."""

import pandas as pd
import pytest

from cohortlens import io

# genes, samples, the last sample, its group, and its value for TP53
COHORTS = {
    "nakayama_sarcoma": (22_283, 105, "NK105", "malignant fibrous histiocytoma", 21.2),
    "rms_vs_muscle": (27_043, 21, "NS134muscle", "muscle", 362),
    "tcga_brca": (20_124, 115, "TCGA.E2.A14R", "triple_negative", 8320),
    "tcga_gbm": (19_144, 174, "TCGA-76-4932-01A-01R-1850-01", "primary", 5054),
    "treehouse_synovial": (58_581, 36, "THR39_1378_S01", "cluster2", 4.31686980506),
}
NETWORKS = {
    "hprd.txt.gz": (9_607, 36_867, ("CHRNA1", "ITGA7")),
    "huri.tsv.gz": (8_275, 52_569 - 481, ("ENSG00000000005", "ENSG00000061656")),
    "string.tsv.gz": (12_272, 252_558, ("A1BG", "A2M")),
}


@pytest.fixture(scope="module")
def folder(data):
    return data / "expression"


@pytest.fixture(scope="module")
def networks(folder):
    return {name: io.read_network(folder / "networks" / name) for name in NETWORKS}


@pytest.fixture(scope="module", params=COHORTS)
def cohort(request, folder):
    return request.param, io.read_expression(
        folder / "cohorts" / request.param / "expression.tsv.gz"
    )


def has_edge(network, pair):
    return (network.edges[["source", "target"]] == sorted(pair)).all(axis=1).any()


def test_cohorts(cohort, folder):
    name, expression = cohort
    *shape, sample, group, tp53 = COHORTS[name]
    assert list(expression.shape) == shape
    assert expression.loc["201746_at" if "nakayama" in name else "TP53", sample] == tp53
    listed = io.read_samples(folder / "cohorts" / name / "samples.tsv")
    aligned, notes = io.align_samples(listed, expression.columns)
    assert (aligned["group"][sample], notes) == (group, ())


@pytest.mark.parametrize("name", NETWORKS)
def test_networks(networks, name):
    genes, edges, pair = NETWORKS[name]
    assert (len(networks[name].genes), networks[name].n_edges) == (genes, edges)
    assert has_edge(networks[name], pair)


@pytest.mark.parametrize("network", NETWORKS)
def test_every_cohort_matches_every_network(cohort, networks, network, folder):
    name, expression = cohort
    on_array = "nakayama" in name
    tables = ["hgu133a_to_symbol"] * on_array + ["ensembl_to_symbol"] * ("huri" in network)
    paths = [folder / "ids" / f"{table}.tsv.gz" for table in tables]
    match = io.match_genes(expression, networks[network], paths)
    shared = match.network.genes.intersection(match.expression.index)
    assert match.table["genes"].sum() == len(shared)
    # The array has probes for about two genes in three.
    assert len(shared) / len(match.network.genes) > (0.65 if on_array else 0.94)
    assert "BCL2L1" in shared


def test_hgnc_brings_hprd_up_to_date_and_keeps_approved_symbols(folder, networks):
    hgnc = folder / "ids" / "hgnc.tsv.gz"
    approved = pd.read_csv(hgnc, sep="\t", usecols=["symbol"], keep_default_na=False)["symbol"]
    expression = pd.DataFrame({"a": 1.0}, index=approved.unique())
    match = io.match_genes(expression, networks["hprd.txt.gz"], hgnc)
    assert match.expression.index.equals(expression.index)
    assert "KMT2A" in match.network.genes
    assert "MLL" not in match.network.genes
    assert match.network.genes.isin(approved).mean() > 0.995


def test_dates_are_mended_where_one_gene_fits(folder, networks):
    counts = io.read_expression(folder / "cohorts/rms_vs_muscle/expression.tsv.gz")
    match = io.match_genes(counts, networks["hprd.txt.gz"])
    assert match.expression.loc[["SEPT7", "MARCH5"], "RMS2021"].tolist() == [13_948, 1794]
    assert match.names["Mar-02"] == "Mar-02"


@pytest.mark.parametrize(
    ("path", "shape", "gene", "sample", "value"),
    [
        ("htseq", (60_483, 3), "ENSG00000141510.14", "9b571cc1-447f-4fa1-b797-bf95c1ee2372", 407),
        ("gdc_star", (95, 1), "TSPAN6", "test_set_1.final", 429),  # CD99 is on both X and Y
        ("salmon", (5000, 2), "NM_130786", "ERR188088", round(316.224)),
        ("featurecounts/featureCounts.txt", (702, 6), "CTA-963H5.5", "UHR_1", 3),
        ("cbioportal/data_expression_median.txt", (6, 526), "ERCC5", "TCGA-A1-A0SD-01", -0.10725),
        ("gct/BRCA_minimal_60x19.gct", (60, 19), "COL1A1", "A7-A0CE-Normal", 52818.7302),
        ("geo/GSE14520-GPL571_series_matrix.txt.gz", (2000, 43), "202472_at", "GSM363451", 5.389),
    ],
)
def test_expression_formats(folder, path, shape, gene, sample, value):
    table = io.read_expression(folder / "formats" / path)
    assert (table.shape, table.loc[gene, sample]) == (shape, value)


def test_salmons_transcripts_become_genes(folder, networks):
    salmon = folder / "formats" / "salmon"
    counts = io.read_expression(salmon)
    match = io.match_genes(counts, networks["string.tsv.gz"], salmon / "tx2gene.csv")
    assert match.expression.loc["A2M"].tolist() == [38, 2]


def test_the_arrays_plain_gene_map(folder, networks):
    probes = pd.DataFrame({"a": [1.5]}, index=["1007_s_at"])
    gene_map = folder / "cohorts/nakayama_sarcoma/gene_map.tsv"
    assert list(io.match_genes(probes, networks["hprd.txt.gz"], gene_map).names) == ["DDR1"]


def test_cbioportals_meta_file_is_no_expression_table(folder, refusal):
    assert "meta_" in refusal(
        io.read_expression, folder / "formats/cbioportal/meta_expression_median.txt"
    )


@pytest.mark.parametrize(
    ("path", "rows", "pair"),
    [
        ("biogrid/BIOGRID-GENE-111808-4.4.214.tab3.txt", 135, ("PMM1", "RAB6A")),
        ("sif/tca_cycle.sif", 24, ("IDH3A", "IDH3G")),
        ("sif/galFiltered.sif", 359, ("YKR026C", "YGL122C")),
        ("string/4932.protein.physical.links.v12.0.txt.gz", 1155, ("COX1", "COX4")),
    ],
)
def test_network_formats(folder, path, rows, pair):
    network = io.read_network(folder / "formats" / path)
    merged = [note for note in network.notes if note.startswith(("Repeated", "Self"))]
    assert network.n_edges + sum(int(note.split()[-1][:-1]) for note in merged) == rows
    assert has_edge(network, pair)


def test_sample_formats(folder):
    clinical = io.read_samples(folder / "formats/cbioportal/data_clinical_samples.txt")
    assert (len(clinical), clinical["SUBTYPE"]["TCGA-A2-A04P-01"]) == (845, "basal-like")
    geo = io.read_samples(folder / "formats/geo/GSE14520-GPL571_series_matrix.txt.gz")
    assert (len(geo), geo["Tissue"]["GSM362947"]) == (43, "Liver Tumor Tissue")


@pytest.mark.parametrize(
    "name",
    [
        *("amlsg", "beataml", "mds_iwg", "mitelman_all", "mitelman_solid", "rcytogps_clinical"),
        *("ring_chromosomes", "target_all", "tcga_laml"),
    ],
)
@pytest.mark.parametrize("separator", "\t,;")
def test_karyotype_cohorts_row_for_row(data, name, separator, tmp_path):
    path = data / "karyotypes" / f"{name}.tsv"
    raw = pd.read_csv(path, sep="\t", dtype=str, keep_default_na=False)
    if separator != "\t":
        raw.to_csv(path := tmp_path / "saved.csv", sep=separator, index=False)
    table = io.read_karyotypes(path)
    assert list(table.columns) == list(raw.columns)
    assert list(table["id"]) == list(raw["id"])
    assert list(table["karyotype"]) == list(raw["karyotype"].str.strip())


@pytest.mark.parametrize(
    ("name", "rows", "row", "case", "karyotype"),
    [
        ("case_result.txt", 40, -1, "40", "46,XX,del(5)(q?),del(22)(q?)"),
        ("data_clinical_patient.txt", 200, 0, "TCGA-AB-2803", "46,XX,t(15;17)(q22:q21)[15]"),
        ("AMLSG_Karyotypes.txt", 1574, 0, "PD8138a", "no metaphases"),
        ("kar_analysis_raw.xlsx", 98, 1, "2", "CTG:49~51,XY,+18,+3~5mar[14]/47,XY,+r[6]"),
        ("input1.txt", 3, -1, "3", "47,XY,+12/49,idem,+18,+19"),
    ],
)
def test_karyotype_formats(data, name, rows, row, case, karyotype):
    table = io.read_karyotypes(data / "karyotypes" / "native" / name)
    assert (len(table), *table.iloc[row, :2]) == (rows, case, karyotype)
