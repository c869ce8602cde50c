def get_torch_device():
    return "npu"
