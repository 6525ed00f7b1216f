"""Groups questions by meaning."""

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

_LEAST_SIMILARITY = 0.45


def group(vectors: np.ndarray) -> list[list[int]]:
    """Groups of two or more unit vectors, the largest first, each with its most central member first."""
    if len(vectors) < 2:
        return []
    similarity = vectors @ vectors.T
    distances = np.maximum(1 - similarity[np.triu_indices(len(vectors), 1)], 0)
    numbers = fcluster(linkage(distances, "average"), 1 - _LEAST_SIMILARITY, "distance")
    groups = [np.flatnonzero(numbers == number) for number in np.flatnonzero(np.bincount(numbers) > 1)]
    central = [members[np.argsort(-similarity[np.ix_(members, members)].sum(axis=1))].tolist() for members in groups]
    return sorted(central, key=len, reverse=True)
