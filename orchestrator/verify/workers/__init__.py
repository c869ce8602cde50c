"""Code that runs in child processes. Only these modules import torch."""
