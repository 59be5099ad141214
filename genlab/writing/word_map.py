"""Which words a model has come to treat alike: neighbours among its embeddings, and their map."""

from collections.abc import Sequence

import numpy as np
import torch

from genlab.model.gpt import GPT
from genlab.writing.writer import Writer

FEWEST_SHOWINGS = 5


def trained_entries(writer: Writer) -> list[int]:
    """The entries that the text shows often enough to give them a meaning, commonest first.

    The others' embeddings are nearly alike, so they would be each other's nearest neighbours.
    """
    counts = np.array(writer.vocabulary.counts)
    commonest_first = np.argsort(-counts, kind="stable")
    return commonest_first[counts[commonest_first] >= FEWEST_SHOWINGS].tolist()


def neighbours(writer: Writer, index: int, count: int = 10) -> list[tuple[int, float]]:
    """The trained entries whose embeddings point most nearly the same way, with the cosine."""
    directions = _directions(writer.network)
    others = np.array([i for i in trained_entries(writer) if i != index], int)
    cosines = directions[others] @ directions[index]
    nearest = np.argsort(-cosines)[:count]
    return list(zip(others[nearest].tolist(), cosines[nearest].tolist(), strict=True))


def flat_map(model: GPT, ids: Sequence[int]) -> np.ndarray:
    """Places on a plane for `ids`, such that near neighbours stay near: t-SNE, from a PCA start."""
    points = torch.from_numpy(_directions(model)[list(ids)])
    apart = 1 - torch.eye(len(points))
    affinity = (points @ points.T / 0.07).exp() * apart
    affinity /= affinity.sum(1, keepdim=True)
    affinity = (affinity + affinity.T) / (2 * len(points))
    centred = points - points.mean(0)
    places = 0.01 * centred @ torch.linalg.svd(centred, full_matrices=False).Vh[:2].T
    speed = torch.zeros_like(places)
    for _ in range(250):
        nearness = apart / (1 + torch.cdist(places, places) ** 2)
        pull = (affinity - nearness / nearness.sum()) * nearness
        speed = 0.8 * speed + len(points) * (pull @ places - pull.sum(1, keepdim=True) * places)
        places = places + speed
    return places.numpy()


def spread_out(places: np.ndarray, columns: int, rows: int) -> np.ndarray:
    """Move each place in turn to the nearest free cell of a grid, so that no labels overlap."""
    size = np.array([columns, rows])
    cells = np.indices((columns, rows)).reshape(2, -1).T
    wanted = (places - places.min(0)) / (np.ptp(places, axis=0) + 1e-12)
    distances = np.linalg.norm(wanted[:, None] - cells / (size - 1), axis=-1)
    taken: list[int] = []
    for to_cells in distances:
        to_cells[taken] = np.inf
        taken.append(to_cells.argmin())
    return cells[taken]


def _directions(model: GPT) -> np.ndarray:
    embeddings = model.token_embedding.weight.detach().numpy()
    centred = embeddings - embeddings.mean(0)
    return centred / (np.linalg.norm(centred, axis=1, keepdims=True) + 1e-12)
