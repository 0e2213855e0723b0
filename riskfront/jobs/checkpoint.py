"""A search's progress as a checkpoint, and back."""

import json
import math

import numpy as np

from riskfront.data.book import Book
from riskfront.jobs.runs import Run, checkpoint_of, get_front, get_models
from riskfront.jobs.search import Progress
from riskfront.optimizers.protocol import State
from riskfront.store.runs import Checkpoint
from riskfront.store.store import Store


def pack(run: Run, progress: Progress, book: Book | None = None) -> Checkpoint:
    return checkpoint_of(run, progress.front, progress.models, _flatten(progress.state), book)


def restore(store: Store, run: Run) -> Progress | None:
    """Give the progress of a run whose lease is held, or None if it has not begun."""
    arrays = store.runs.state(run.run)
    if arrays is None:
        return None
    front = get_front(store, run.run)
    models = get_models(store, run.run, front)
    return Progress(run.generation, run.evaluations, front, models, _unflatten(arrays))


def _flatten(state: State) -> bytes:
    """Give a line of JSON that lists the arrays, then their bytes.

    Many islands make hundreds of small arrays, and `savez` spends more on each than on its data.
    """
    index = [(name, array.dtype.str, array.shape) for name, array in state.items()]
    return b"".join(
        [json.dumps(index).encode(), b"\n", *(part.tobytes() for part in state.values())]
    )


def _unflatten(flat: bytes) -> State:
    offset = flat.index(b"\n") + 1
    state = {}
    for name, dtype, shape in json.loads(flat[:offset]):
        state[name] = np.frombuffer(flat, dtype, math.prod(shape), offset).reshape(shape).copy()
        offset += state[name].nbytes
    return state
