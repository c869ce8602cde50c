"""Finds the constants of a task's sources, in bytes, so that a new value changes nothing else."""

from pathlib import PurePosixPath

from orchestrator.task.cpp_sources import CPP_SUFFIXES
from orchestrator.task.surroundings import is_cmake_file
from orchestrator.tuning.constants import cmake, cpp, python
from orchestrator.tuning.constants.definition import Definition, Reader


def reader_of(file: str) -> Reader | None:
    suffix = PurePosixPath(file).suffix
    if suffix in (*CPP_SUFFIXES, ".c", ".cce", ".hh", ".inc", ".inl"):
        return cpp.definitions
    if suffix == ".py":
        return python.definitions
    return cmake.definitions if is_cmake_file(file) else None


def definitions_in(file: str, content: bytes) -> list[Definition]:
    reader = reader_of(file)
    return sorted(reader(file, content), key=lambda found: found.start) if reader else []
