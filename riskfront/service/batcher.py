"""Loans that arrive together are scored together: most of the cost is per call, not per loan."""

import asyncio
from collections.abc import Mapping

import numpy as np

from riskfront.analysis.scorer import LoanScore, Scorer
from riskfront.data.encode import encode_records
from riskfront.data.schema import Loans

PROBE_EVERY = 16


class Batcher:
    """Gathers the loans of one turn of the event loop. No loan waits for a timer."""

    def __init__(self, scorer: Scorer) -> None:
        self._scorer = scorer
        self._waiting: list[tuple[Loans, asyncio.Future[LoanScore]]] = []
        self._direct = 0

    async def score(self, record: Mapping[str, object]) -> LoanScore:
        # Each is encoded alone, so that no request's mistake or units bear on another's.
        loan = encode_records([record], self._scorer.model.inputs)
        if self._direct:
            self._direct -= 1
            return self._scorer.score(loan).records()[0]
        loop = asyncio.get_running_loop()
        if not self._waiting:
            loop.call_soon(self._score_waiting)
        result = loop.create_future()
        self._waiting.append((loan, result))
        return await result

    def _score_waiting(self) -> None:
        waiting = [(loan, result) for loan, result in self._waiting if not result.cancelled()]
        self._waiting = []
        # Waiting for company costs a lone client two turns, so the next few loans don't.
        self._direct = PROBE_EVERY - 1 if len(waiting) == 1 else 0
        try:
            values = np.hstack([loan.values for loan, _ in waiting])
            scores = self._scorer.score(Loans(self._scorer.model.inputs, values)).records()
        except Exception as error:
            for _, result in waiting:
                result.set_exception(error)
            return
        for (_, result), score in zip(waiting, scores, strict=True):
            result.set_result(score)
