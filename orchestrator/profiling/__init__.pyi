from .merge.merger import merge_chrome_traces as merge_chrome_traces
from .ncu.capture import run_ncu_profile as run_ncu_profile
from .report_model import ProfileReport as ProfileReport
from .reporting import read_block as read_block
from .reporting import report_profile as report_profile
