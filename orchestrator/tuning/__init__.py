"""Which of two versions is faster, and which values of a task's constants are."""
