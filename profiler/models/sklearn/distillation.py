"""Makes the rows from which a small model learns a large one's decision boundary.

The teacher labels the training rows. Each of many pairs of neighbours that it labels differently is
then halved a few times, so that the new points close in on the boundary from both sides.

This is the idea of the decision boundary making (DBM) method that the ELM paper names.
"""

from collections.abc import Callable

import numpy as np
from sklearn.neighbors import NearestNeighbors

from protocol.wire import Array

Teacher = Callable[[Array], Array]
"""From scaled rows to class numbers."""
_PAIRS = 3000
_HALVINGS = 3
_NEIGHBOURS = 10
_SCATTER = 0.25
"""How far a new point strays from the line between its pair, as a share of their distance."""


def lessons(x: Array, teacher: Teacher, rng: np.random.Generator) -> tuple[Array, Array]:
    """The rows and the points near the boundary, each with the teacher's class."""
    taught = teacher(x)
    if len(set(taught)) < 2:
        raise ValueError("server_model gives every training row the same class")
    starts = rng.integers(len(x), size=_PAIRS)
    near = x[starts]
    far = x[_across_the_boundary(x, taught, starts, rng)]
    points = [x]
    classes = [taught]
    for _ in range(_HALVINGS):
        stray = _SCATTER * np.sqrt(np.mean((near - far) ** 2, axis=1, keepdims=True))
        middle = (near + far) / 2 + stray * rng.standard_normal(near.shape)
        middle = np.clip(middle, -1, 1).astype(np.float32)
        points.append(middle)
        classes.append(teacher(middle))
        is_near = (classes[-1] == taught[starts])[:, None]
        near = np.where(is_near, middle, near)
        far = np.where(is_near, far, middle)
    return np.concatenate(points), np.concatenate(classes)


def _across_the_boundary(x: Array, taught: Array, starts: Array, rng: np.random.Generator) -> Array:
    """For each start, one of its nearest rows that have another class."""
    ends = np.empty_like(starts)
    for own in np.unique(taught[starts]):
        asking = np.flatnonzero(taught[starts] == own)
        others = np.flatnonzero(taught != own)
        search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS, len(others))).fit(x[others])
        nearest = search.kneighbors(x[starts[asking]], return_distance=False)
        picks = rng.integers(nearest.shape[1], size=len(asking))
        ends[asking] = others[nearest[np.arange(len(asking)), picks]]
    return ends
