"""Copying a task, patching its arch, and building it with CMake."""
