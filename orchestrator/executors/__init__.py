"""Where jobs are done: on this machine, on one host over SSH, or on a Ray cluster."""
