"""Where runs, fronts and published models are kept."""
