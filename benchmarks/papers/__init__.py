"""Each source paper's protocol, on public loans. Every part prints Markdown tables.

python -m benchmarks.papers [five] [types] [nets] [immune] [trees] [--repeats N]
"""
