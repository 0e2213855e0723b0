"""The `fis` family: fuzzy rules that are read off the data or typed by an expert, with no search."""
