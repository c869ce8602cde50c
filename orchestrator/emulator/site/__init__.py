"""This folder goes on the path of the emulator's processes. Nothing in it imports the orchestrator."""
