"""Places a MegaKernel's cycle trace inside the framework's Chrome trace."""
