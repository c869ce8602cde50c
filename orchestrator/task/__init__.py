"""What a task is: its files, its settings and its contract."""
