"""The emulator's compiler driver: takes bisheng's command line and runs clang, or g++ for plain C++.

It is copied into the toolchain root and started once per source file, so it imports little, and nothing from
the rest of the orchestrator.
"""
