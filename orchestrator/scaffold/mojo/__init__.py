"""Adds a ttx backend to a checkout of mojo_opset."""
