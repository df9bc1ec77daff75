"""The clinical categories against the studies' own. `--rows` lists every disagreement."""

import sys
from pathlib import Path

import pandas as pd

from cohortlens.karyotype import score_table

DATA = Path(__file__).resolve().parents[2] / "shared" / "data" / "karyotypes"
IPSS_R = {"Very-Good": "very good", "Good": "good", "Int": "intermediate"}
IPSS_R |= {"Poor": "poor", "Very-Poor": "very poor"}
# The table, the study's column, its words as ours, and our call. Both studies count three
# abnormalities as complex; TCGA's scheme is older than ELN 2022, and has APL as good.
COMPARISONS = (
    ("mds_iwg", "cyto_ipssr", IPSS_R, lambda cases: cases["ipssr"]),
    ("mds_iwg", "complex", {"complex": True, "non-complex": False},
     lambda cases: cases["abnormalities"] >= 3),
    ("amlsg", "complex", {"1": True, "0": False}, lambda cases: cases["complex"]),
    ("tcga_laml", "cyto_risk",
     {"Good": "favourable", "Intermediate": "intermediate", "Poor": "adverse"},
     lambda cases: cases["eln2022"]),
)  # fmt: skip


def main(list_rows):
    print("| table | column | labelled | agree | with a call of ours | agree |")
    print("|---|---|---|---|---|---|")
    for name, column, words, call in COMPARISONS:
        table = pd.read_csv(DATA / f"{name}.tsv", sep="\t", dtype=str, index_col="id")
        ours = call(score_table(table["karyotype"]).cases).astype(object)
        rows = table[["karyotype"]].assign(theirs=table[column].map(words), ours=ours)
        rows = rows.dropna(subset="theirs")
        agree, called = rows["theirs"] == rows["ours"], rows["ours"].notna()
        print(
            f"| `{name}` | `{column}` | {len(rows):,} | {agree.mean():.1%} "
            f"| {called.sum():,} | {agree[called].mean():.1%} |"
        )
        if list_rows:
            print(rows[~agree].to_csv(sep="\t"))


if __name__ == "__main__":
    main("--rows" in sys.argv)
