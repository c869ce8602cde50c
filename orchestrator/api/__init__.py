"""The functions behind the commands. Each returns data, and prints nothing."""
