"""Loans as plain numbers, for peers that take nothing else. Only training loans are learnt from."""

import numpy as np
import pandas as pd


def text_columns(inputs):
    return [name for name in inputs if not pd.api.types.is_numeric_dtype(inputs[name])]


def as_numbers(training, defaults, test, one_hot=False):
    """Give two matrices. A gap is the median and a flag; a category is its rate, or flags."""
    both = pd.concat([training, test], ignore_index=True)
    count = len(training)
    columns = []
    for name, values in both.items():
        if name in text_columns(training):
            values = values.fillna("missing")
            if one_hot:
                columns += [values == level for level in values[:count].unique()]
            else:
                rates = pd.Series(defaults).groupby(values[:count]).mean()
                columns.append(values.map(rates).fillna(defaults.mean()))
        else:
            columns.append(values.fillna(values[:count].median()))
            if values[:count].hasnans:
                columns.append(values.isna())
    matrix = np.column_stack(columns).astype(float)
    return matrix[:count], matrix[count:]
