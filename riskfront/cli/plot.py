"""A front as a few lines of text."""

import math

from riskfront.jobs.front import Front

WIDTH, HEIGHT = 56, 10


def plot_front(front: Front) -> str:
    """Draw validation AUC against size, on a logarithmic axis."""
    aucs = [member.auc for member in front.members] + [front.baseline.validation.auc]
    sizes = [max(member.size, 1) for member in front.members]
    low, span = min(aucs), max(max(aucs) - min(aucs), 1e-3)
    left, reach = math.log(min(sizes)), max(math.log(max(sizes) / min(sizes)), 1e-9)

    def row_of(auc: float) -> int:
        return round((1 - (auc - low) / span) * (HEIGHT - 1))

    def column_of(size: int) -> int:
        return round((math.log(size) - left) / reach * (WIDTH - 1))

    canvas = [[" "] * WIDTH for _ in range(HEIGHT)]
    canvas[row_of(front.baseline.validation.auc)] = ["."] * WIDTH
    for member in sorted(front.members, key=lambda member: member.id == front.chosen):
        mark = "*" if member.id == front.chosen else "o"
        canvas[row_of(member.auc)][column_of(max(member.size, 1))] = mark
    lines = []
    for row, cells in enumerate(canvas):
        label = f"{low + span * (1 - row / (HEIGHT - 1)):.3f}" if row % 3 == 0 else ""
        lines.append(f"{label:>5} |{''.join(cells)}".rstrip())
    ticks = ""
    powers = (2**power for power in range(max(sizes).bit_length()) if 2**power > min(sizes))
    for size in (min(sizes), *powers, max(sizes)):
        if not ticks or len(ticks) < column_of(size):
            ticks = ticks.ljust(column_of(size)) + str(size)
    title = "Validation AUC against size    * chosen    ... logistic baseline"
    return "\n".join([title, *lines, f"{'':>5} +{'-' * WIDTH}", f"{'':>7}{ticks}"])
