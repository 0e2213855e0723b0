import numpy as np
import pandas as pd
import pytest


@pytest.fixture
def loans():
    """Sixty loans with a column of each ordinary kind."""
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "amount": rng.integers(500, 30_000, 60),
            "rate": (rng.uniform(-2, 25, 60)).round(2),
            "home": rng.choice(["own", "rent", "with family, free", "café"], 60),
            "years": np.where(np.arange(60) % 7 == 3, np.nan, rng.integers(0, 30, 60)),
            "default": (np.arange(60) % 3 == 0).astype(int),
        }
    )


@pytest.fixture
def save(tmp_path):
    """Write text or bytes to a scratch file, and give its path."""

    def write(content, name="book.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write
