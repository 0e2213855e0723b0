"""Asking a stored front for some of its members."""

from riskfront.jobs.front import Front
from riskfront.jobs.runs import get_front
from riskfront.store.store import Store


def query_front(
    store: Store,
    run: str,
    max_size: int | None = None,
    min_auc: float | None = None,
    generation: int | None = None,
) -> Front:
    """Filter on size and validation AUC. `chosen` stays the whole front's, listed or not."""
    front = get_front(store, run, generation)
    members = tuple(
        member
        for member in front.members
        if (max_size is None or member.size <= max_size)
        and (min_auc is None or member.auc >= min_auc)
    )
    return front.model_copy(update={"members": members})
