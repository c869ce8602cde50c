"""Scaffold, build, verify and profile Ascend NPU operators."""
