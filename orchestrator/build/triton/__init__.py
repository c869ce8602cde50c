"""Takes the launches of a Triton task through Ascend's own compiler, without a device."""
