"""On the path of WA's scripts, and of nothing else."""
