"""Files and downloads in, labelled tables out."""

from cohortlens.io.expression.read import Expression, load_expression, read_expression
from cohortlens.io.genes.match import GeneMatch, match_genes
from cohortlens.io.inputs import input_files
from cohortlens.io.karyotypes.read import read_karyotypes
from cohortlens.io.networks.read import read_network
from cohortlens.io.output import spreadsheet_safe, write_table
from cohortlens.io.public.cohorts import PublicData, public_karyotypes, public_sarcoma
from cohortlens.io.public.datasets import DATASETS, Dataset
from cohortlens.io.public.download import cache_folder, fetch
from cohortlens.io.samples import align_samples, read_samples
from cohortlens.io.tables.table import find_column

__all__ = [
    "DATASETS",
    "Dataset",
    "Expression",
    "GeneMatch",
    "PublicData",
    "align_samples",
    "cache_folder",
    "fetch",
    "find_column",
    "input_files",
    "load_expression",
    "match_genes",
    "public_karyotypes",
    "public_sarcoma",
    "read_expression",
    "read_karyotypes",
    "read_network",
    "read_samples",
    "spreadsheet_safe",
    "write_table",
]
