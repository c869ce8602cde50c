def get_num_cores(kind):
    return 4
