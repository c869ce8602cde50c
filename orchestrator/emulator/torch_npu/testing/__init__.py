"""What operator tests use of torch_npu.testing."""
