"""The public data sets that can be fetched by name: where they are, their terms, what to cite."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Download:
    """One file. Most change upstream, so each is checked by its content and not by a checksum."""

    url: str
    expect: str  # text near the top of the unpacked file, or the name of a file in the archive

    @property
    def name(self) -> str:
        return self.url.rpartition("/")[2]


@dataclass(frozen=True)
class Dataset:
    title: str
    terms: str
    citation: str
    files: dict[str, Download]  # by the role that each has in a study


_XENA = "https://gdc-hub.s3.us-east-1.amazonaws.com/download"
_STRING = "https://stringdb-downloads.org/download"
_HPRD = "https://rescued.omnipathdb.org/HPRD_FLAT_FILES_041310.tar.gz"
_BIOGRID = "https://downloads.thebiogrid.org/Download/BioGRID/Latest-Release"
_HGNC = "https://storage.googleapis.com/public-download-files/hgnc/tsv/tsv"
_MITELMAN = "https://storage.googleapis.com/mitelman-data-files/prod"
_MSIGDB = "https://data.broadinstitute.org/gsea-msigdb/msigdb/release/2024.1.Hs"
_GDC_TERMS = "Open access under the data use policy of the NCI's Genomic Data Commons."
_XENA_CITATION = "Prepared by UCSC Xena: Goldman et al., Nature Biotechnology 38:675 (2020)."


def _xena_files(cohort: str) -> dict[str, Download]:
    return {
        "expression": Download(f"{_XENA}/{cohort}.star_counts.tsv.gz", "ENSG"),
        "samples": Download(f"{_XENA}/{cohort}.clinical.tsv.gz", "sample"),
        "gene_map": Download(f"{_XENA}/gencode.v36.annotation.gtf.gene.probemap", "ENSG"),
    }


DATASETS = {
    "tcga-sarc": Dataset(
        "TCGA-SARC: RNA-seq of adult soft-tissue sarcomas",
        _GDC_TERMS,
        f"The Cancer Genome Atlas Research Network, Cell 171:950 (2017). {_XENA_CITATION}",
        _xena_files("TCGA-SARC"),
    ),
    "target-os": Dataset(
        "TARGET-OS: RNA-seq of pediatric osteosarcomas",
        _GDC_TERMS,
        f"The NCI's TARGET initiative, dbGaP study phs000218. {_XENA_CITATION}",
        _xena_files("TARGET-OS"),
    ),
    "hprd": Dataset(
        "HPRD release 9: binary protein interactions",
        "For non-commercial use only. It may not be redistributed.",
        "Keshava Prasad et al., Nucleic Acids Research 37:D767 (2009).",
        {"network": Download(_HPRD, "BINARY_PROTEIN_PROTEIN_INTERACTIONS.txt")},
    ),
    "string": Dataset(
        "STRING v12: physical links between human proteins",
        "CC BY 4.0.",
        "Szklarczyk et al., Nucleic Acids Research 51:D638 (2023).",
        {
            "network": Download(
                f"{_STRING}/protein.physical.links.v12.0/9606.protein.physical.links.v12.0.txt.gz",
                "combined_score",
            ),
            "info": Download(
                f"{_STRING}/protein.info.v12.0/9606.protein.info.v12.0.txt.gz", "preferred_name"
            ),
        },
    ),
    "biogrid": Dataset(
        "BioGRID: multi-validated physical interactions, latest release",
        "MIT licence.",
        "Oughtred et al., Protein Science 30:187 (2021).",
        {"network": Download(f"{_BIOGRID}/BIOGRID-MV-Physical-LATEST.tab3.zip", ".tab3.txt")},
    ),
    "hgnc": Dataset(
        "HGNC: approved gene symbols, with their previous symbols, aliases and ids",
        "CC0.",
        "Seal et al., Nucleic Acids Research 51:D1003 (2023).",
        {"gene_map": Download(f"{_HGNC}/hgnc_complete_set.txt", "prev_symbol")},
    ),
    "hallmarks": Dataset(
        "MSigDB 2024.1: the 50 hallmark gene sets",
        "CC BY 4.0. Copyright the Broad Institute, MIT and the University of California.",
        "Liberzon et al., Cell Systems 1:417 (2015).",
        {"gene_sets": Download(f"{_MSIGDB}/h.all.v2024.1.Hs.symbols.gmt", "HALLMARK_")},
    ),
    "mitelman": Dataset(
        "The Mitelman Database of Chromosome Aberrations and Gene Fusions in Cancer",
        "Cite the database, and read its terms at mitelmandatabase.isb-cgc.org.",
        "Mitelman F, Johansson B and Mertens F (editors), mitelmandatabase.isb-cgc.org.",
        {"karyotypes": Download(f"{_MITELMAN}/mitelman_db.zip", "KCLONE.TXT.DATA")},
    ),
}
