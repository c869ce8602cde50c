"""Running the reference and ModelNew, each in a process of its own, and judging the outputs in a third."""
