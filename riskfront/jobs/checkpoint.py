"""A search's progress as a checkpoint, and back."""

from io import BytesIO

import numpy as np

from riskfront.data.book import Book
from riskfront.jobs.runs import Run, checkpoint_of, get_front, get_models
from riskfront.jobs.search import Progress
from riskfront.store.runs import Checkpoint
from riskfront.store.store import Store


def pack(run: Run, progress: Progress, book: Book | None = None) -> Checkpoint:
    arrays = BytesIO()
    np.savez(arrays, allow_pickle=False, **progress.state)
    return checkpoint_of(run, progress.front, progress.models, arrays.getvalue(), book)


def restore(store: Store, run: Run) -> Progress | None:
    """Give the progress of a run whose lease is held, or None if it has not begun."""
    arrays = store.runs.state(run.run)
    if arrays is None:
        return None
    front = get_front(store, run.run)
    state = dict(np.load(BytesIO(arrays), allow_pickle=False))
    models = get_models(store, run.run, front)
    return Progress(run.generation, run.evaluations, front, models, state)
