"""Our t-SNE beside openTSNE, on real karyotypes: the same neighbours, start and steps.

python benchmarks/tsne.py
"""

import time

import numpy as np
import pandas as pd
from openTSNE import TSNEEmbedding, affinity
from scipy.spatial import KDTree
from studies import DATA

from cohortlens.cluster.space.points import Points
from cohortlens.cluster.views import tsne as ours
from cohortlens.cluster.views.mds import classical_mds
from cohortlens.cluster.views.survey import survey
from cohortlens.karyotype import score_table

NEAREST = 10


def theirs(near, start, ceiling, seed):
    random, many = np.random.default_rng(seed), len(start) >= ours.MANY_POINTS
    neighbours = ours.spread_ties(near, ceiling, random)
    distances = near.distances / near.distances.mean()
    joint = affinity.joint_probabilities_nn(neighbours, distances, [ours.PERPLEXITY])
    embedding = TSNEEmbedding(
        1e-4 * (start / start[:, 0].std() + random.normal(0, 0.01, start.shape)),
        affinity.PrecomputedAffinities(joint, normalize=False),
        negative_gradient_method="fft" if many else "bh",
        # Coarser than its defaults, which take longer still.
        ints_in_interval=2,
        min_num_intervals=20,
    )
    for steps, exaggeration in ours.CROWDED_SCHEDULE if many else ours.SCHEDULE:
        embedding.optimize(steps, exaggeration=exaggeration, inplace=True)
    return np.array(embedding)


def measured(draw, near, start):
    """Seconds, and the share of the nearest points on the map that are true neighbours."""
    began = time.process_time()
    places = draw(near, start, 1.0, 0)
    seconds = time.process_time() - began
    on_map = KDTree(places).query(places, NEAREST + 1)[1][:, 1:]
    kept = (on_map[:, :, None] == near.neighbours[:, None]).any(axis=2).mean()
    return seconds, kept


def main():
    paths = sorted(set(DATA.glob("karyotypes/*.tsv")) - {DATA / "karyotypes/bands.tsv"})
    strings = pd.concat([pd.read_csv(path, sep="\t")["karyotype"] for path in paths])
    profiles = score_table(strings.reset_index(drop=True)).features.drop_duplicates()
    print("| profiles | our seconds | openTSNE's | ratio | neighbours kept | by openTSNE |")
    print("|--:|--:|--:|--:|--:|--:|")
    for size in (600, 3_000, len(profiles)):
        points = Points.from_binary(profiles.sample(size, random_state=0))
        near = survey(points, ours.N_NEIGHBOURS, 0.1, 1.0)
        first = np.unique(points.point_of, return_index=True)[1]
        start = classical_mds(points, 2).coordinates.to_numpy()[first]
        _, own, peer = (measured(draw, near, start) for draw in (ours.tsne, ours.tsne, theirs))
        print(
            f"| {size:,} | {own[0]:.2f} | {peer[0]:.2f} | {peer[0] / own[0]:.1f} | "
            f"{own[1]:.0%} | {peer[1]:.0%} |"
        )


if __name__ == "__main__":
    main()
