# Each template's copier.yml is a link to this file. The names of the questions are recorded in users'
# .copier-answers.yml: add questions freely, with defaults, but never rename one.

_min_copier_version: "9.15.0"
_preserve_symlinks: true # Otherwise Copier refuses the link, which leaves the template's folder.
_exclude: [/copier.yml, /_parts, __pycache__]
_envops:
  # Jinja's own delimiters occur in C++, CMake and shell: a{{1, 2}} would silently render as a(1, 2).
  variable_start_string: "[[="
  variable_end_string: "=]]"
  block_start_string: "[[%"
  block_end_string: "%]]"
  comment_start_string: "[[#"
  comment_end_string: "#]]"
  trim_blocks: true
  lstrip_blocks: true
  keep_trailing_newline: true
  undefined: jinja2.StrictUndefined

backend:
  type: str
  help: Kernel language
  # Copied from a template's own folder, there is no choice.
  choices: "[[= {'ascendc_direct_invoke': ['ascendc'], 'triton_ttx': ['ttx']}.get(_copier_conf.src_path.name, ['ascendc', 'ttx']) =]]"
  default: "[[= 'ttx' if _copier_conf.src_path.name == 'triton_ttx' else 'ascendc' =]]"

op_name:
  type: str
  help: Operator name, as in torch.ops.npu.NAME or torch.ops.ttx.NAME
  default: my_op
  validator: |-
    [[% set python_keywords = "False None True and as assert async await break class continue def del elif
      else except finally for from global if import in is lambda nonlocal not or pass raise return try while
      with yield" %]]
    [[% set cpp_keywords = "alignas alignof and_eq asm auto bitand bitor bool case catch char char8_t char16_t
      char32_t co_await co_return co_yield compl concept const const_cast consteval constexpr constinit
      decltype default delete do double dynamic_cast enum explicit export extern false float friend goto
      inline int long mutable namespace new noexcept not_eq nullptr operator or_eq private protected public
      register reinterpret_cast requires short signed sizeof static static_assert static_cast struct switch
      template this thread_local throw true typedef typeid typename union unsigned using virtual void
      volatile wchar_t xor xor_eq" %]]
    [[# Words of torch's schema parser, an attribute of torch.ops.npu, and torch_npu's unprefixed operators. #]]
    [[% set taken = "Ellipsis NoneType name attention_worker_scheduler batch_norm_gather_stats_update
      batch_norm_reduce dropout_with_byte_mask empty_with_format empty_with_swapped_memory fast_gelu
      ffn_worker_scheduler fft_c2r_backward fft_r2c_backward get_npu_format get_storage_size kl_div_backward
      kl_div_target_backward l1_loss_backward matmul_double_backward obfuscation_calculate
      obfuscation_finalize obfuscation_initialize repeat_interleave_backward_int
      repeat_interleave_backward_tensor scatter_update slow_conv_dilated2d_backward
      slow_conv_transpose2d_backward stft_backward unsafe_empty_with_format" %]]
    [[% if op_name | length > 64 or not op_name | regex_search('^[A-Za-z](_?[A-Za-z0-9])*\\Z') %]]
    '[[= op_name =]]' is not a usable name. Start with a letter, then use letters, digits and single
    underscores between them, 64 characters at most.
    [[% elif op_name in python_keywords.split() + cpp_keywords.split() %]]
    '[[= op_name =]]' is a Python or C++ keyword. Try my_[[= op_name =]].
    [[% elif op_name in taken.split()[:3 if backend == 'ttx' else none] or op_name.startswith('npu_') %]]
    '[[= op_name =]]' is reserved by torch or torch_npu. Try my_[[= op_name =]].
    [[% endif %]]

kind:
  type: str
  help: Kind of kernel to start from (a reduction runs over the last axis)
  choices: [elementwise, reduction, matmul, attention]
  default: elementwise

num_inputs:
  type: int
  help: Number of input tensors
  default: "[[= 2 if kind == 'elementwise' else 1 =]]"
  when: "[[= kind == 'elementwise' =]]"
  validator: "[[% if not 1 <= num_inputs <= 8 %]]An elementwise operator takes 1 to 8 inputs.[[% endif %]]"

dtypes:
  type: str
  help: Data types, separated by commas
  default: float32,float16,bfloat16
  validator: |-
    [[% set names = dtypes.replace(',', ' ').split() %]]
    [[% if not names or names | reject('in', ['float32', 'float16', 'bfloat16']) | list %]]
    '[[= dtypes =]]' is not a list of supported data types. Choose among float32, float16 and bfloat16.
    [[% endif %]]

arch:
  type: str
  help: Chips, separated by commas
  default: ascend910b3
  validator: |-
    [[% set names = arch.lower().replace(',', ' ').split() %]]
    [[% set supported = '^ascend(910b([1-4]|2c|4-1)|910_93[0-9]{2}|950(pr|dt)_95[0-9a-z]{2,3})$' %]]
    [[% if not names or not names | map('regex_search', supported) | select | list | length == names | length %]]
    '[[= arch =]]' is not a list of dav-2201 or dav-3510 chips. Name them in full, such as ascend910b3,
    ascend910_9382 or ascend950pr_9599.
    [[% endif %]]

orchestrator_url:
  type: str
  help: Git URL that the GitHub workflow installs the orchestrator from (if empty, a repository variable gives it)
  default: ""
  validator: |-
    [[% if orchestrator_url and not orchestrator_url | regex_search('^(git[+])?(https|ssh|file)://[A-Za-z0-9._~:/@%+-]+\\Z') %]]
    '[[= orchestrator_url =]]' is not a git URL that pip can use. Start with https:// or ssh://, and add
    @TAG at will.
    [[% endif %]]

# Derived from the answers; neither asked nor recorded.

dtype_names:
  type: json
  when: false
  default: "[[= dtypes.replace(',', ' ').split() | unique | list | tojson =]]"

arch_names:
  type: json
  when: false
  default: "[[= arch.lower().replace(',', ' ').split() | unique | list | tojson =]]"

option_names:
  type: json
  when: false
  default: "[[= {'matmul': ['bias'], 'attention': ['causal', 'scale']}.get(kind, []) | tojson =]]"

uses_cube:
  type: bool
  when: false
  default: "[[= kind in ('matmul', 'attention') =]]"

input_names:
  type: json
  when: false
  default: >-
    [[% if kind == 'matmul' %]]["a", "b"][[% elif kind == 'attention' %]]["q", "k", "v"]
    [[% elif kind == 'reduction' or num_inputs == 1 %]]["x"][[% else %]]
    [[= range(num_inputs) | map('string') | map('regex_replace', '^', 'x') | list | tojson =]][[% endif %]]
