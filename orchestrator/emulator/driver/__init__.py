"""The emulator's compiler driver: takes bisheng's command line and runs the host compiler.

It is copied into the toolchain root and started once per source file, so it imports little, and nothing from
the rest of the orchestrator.
"""
