"""The genes usually behind a rearrangement. They name a group, and play no part in finding it."""

from collections.abc import Iterable
from functools import lru_cache

from cohortlens.karyotype.lesions.known import Join, fits

# The bands that have been written for each side, and the genes.
_FUSIONS = """
1p13; 22q13; RBM15::MRTFA           | 1p32 1p33 1p34; 14q11; TRD::TAL1
1p36; 3q21; RPN1::PRDM16            | 1p36; 13q14; PAX7::FOXO1
1q21 1q23; 19p13; TCF3::PBX1        | 2p11 2p12; 8q24; IGK::MYC
2p23; 5q35; NPM1::ALK               | 2q35 2q36 2q37; 13q14; PAX3::FOXO1
3q21; 3q26; GATA2, MECOM            | 3q25; 5q34 5q35; NPM1::MLF1
3q26; 21q22; RUNX1::MECOM           | 3q27; 14q32; IGH::BCL6
3q27 3q28; 12q14 12q15; HMGA2::LPP  | 3p21 3p22; 8q12; CTNNB1::PLAG1
4p16; 14q32; IGH::NSD2              | 4q21; 11q23; KMT2A::AFF1
5q31; 14q32; IGH::IL3               | 5q32 5q33; 12p13; ETV6::PDGFRB
6p22 6p23; 9q34; DEK::NUP214        | 6q27; 11q23; KMT2A::AFDN
6q22 6q23; 9p23 9p24; MYB::NFIB     | 7p15; 11p15; NUP98::HOXA9
7q34 7q35; 10q24; TRB::TLX1         | 7q33 7q34; 16p11; FUS::CREB3L2
8p11; 16p13; KAT6A::CREBBP          | 8q21 8q22; 21q22; RUNX1::RUNX1T1
8q11; 14q32; IGH::CEBPD             | 8q24; 14q11; TRA::MYC
8q24; 14q32; IGH::MYC               | 8q24; 22q11; IGL::MYC
9p21 9p22; 11q23; KMT2A::MLLT3      | 9q22 9q31; 22q12; EWSR1::NR4A3
9q34; 22q11; BCR::ABL1              | 10p11 10p12 10p13; 11q23; KMT2A::MLLT10
10p12 10p13; 11q14 11q21; PICALM::MLLT10 | 10q24; 14q11; TRD::TLX1
11p13; 14q11; TRD::LMO2             | 11p13; 22q12; EWSR1::WT1
11q13; 14q32; IGH::CCND1            | 11q21 11q22; 18q21; BIRC3::MALT1
11q23; 19p13; KMT2A                 | 11q24; 22q12; EWSR1::FLI1
12p13; 21q22; ETV6::RUNX1           | 12q13; 16p11; FUS::DDIT3
12q13; 22q12; EWSR1::ATF1           | 14q32; 16q23; IGH::MAF
14q32; 18q21; IGH::BCL2             | 15q22 15q24; 17q11 17q12 17q21; PML::RARA
16p11; 21q22; FUS::ERG              | 16p13; 16q22; CBFB::MYH11
16q24; 21q22; RUNX1::CBFA2T3        | 17q21 17q22; 19p13; TCF3::HLF
17q21 17q22; 22q13; COL1A1::PDGFB   | Xp11; 18q11; SS18::SSX
7p15; 7q34 7q35; TRB::HOXA          | 5q35; 14q32; BCL11B::TLX3
Xp22; 14q32; IGH::CRLF2             | 6p22; 14q32; IGH::ID4
Xp11; 17q25; ASPSCR1::TFE3          | Xp11; 1q21 1q23; PRCC::TFE3
"""
_GENES = {
    (tuple(first.split()), tuple(second.split())): genes.strip()
    for entry in _FUSIONS.strip().replace("\n", "|").split("|")
    for first, second, genes in [entry.split(";")]
}
_AT_BREAKPOINT = {
    "2p23": "ALK", "3q26": "MECOM", "3q27": "BCL6", "8q12": "PLAG1", "8q24": "MYC",
    "11p15": "NUP98", "11q23": "KMT2A", "12q14": "HMGA2", "12q15": "HMGA2", "14q11": "TRD",
    "14q32": "IGH", "22q12": "EWSR1",
}  # fmt: skip


@lru_cache(1024)
def genes_of(join: Join) -> str:
    return next((genes for usual, genes in _GENES.items() if fits(join, usual, 2)), "")


def gene_at(band: str, joins: Iterable[Join]) -> str:
    """A band holds many genes, so one is named only if a known fusion of it is among `joins`."""
    gene = _AT_BREAKPOINT.get(band, "")
    return gene if any(gene in genes_of(join) for join in joins) else ""
