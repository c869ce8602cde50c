"""Whether an operator is ready to be used: the evidence, and the checklist that weighs it."""
