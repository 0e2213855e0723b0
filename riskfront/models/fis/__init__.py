"""The `fis` family: fuzzy rules read off the data or typed by an expert, with no search."""
