"""What is computed from scored loans: metrics, reasons, rankings and drift."""
