# Headers that the vendor splits up, or offers under several names.
function(alias_headers folder real)
  foreach(name IN LISTS ARGN)
    string(REGEX REPLACE "[^/]*/" "../" to_root "${name}")
    cmake_path(REPLACE_FILENAME to_root "${real}")
    if(NOT EXISTS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/${name}")
      file(WRITE "${layout}/${folder}/${name}" "#include \"${to_root}\"\n")
    endif()
  endforeach()
endfunction()
alias_headers(include acl/acl.h acl/acl_base.h acl/acl_base_rt.h acl/acl_rt.h)
alias_headers(include tiling/platform/platform_ascendc.h platform/platform_ascendc.h platform/soc_spec.h)
alias_headers(include graph/types.h graph/error_codes.h graph/ge_error_codes.h)
alias_headers(include exe_graph/runtime/shape.h exe_graph/runtime/storage_shape.h)
alias_headers(include exe_graph/runtime/tensor.h exe_graph/runtime/runtime_tensor.h exe_graph/runtime/storage_format.h
              exe_graph/runtime/expand_dims_type.h exe_graph/runtime/compute_node_info.h)
alias_headers(include exe_graph/runtime/tiling_context.h exe_graph/runtime/tiling_parse_context.h
              register/op_def_registry.h register/op_impl_registry.h)
alias_headers(include lib/matmul_intf.h adv_api/matmul_intf.h)
foreach(folder IN ITEMS lib/matmul lib/matrix/matmul adv_api/matmul adv_api/matrix/matmul)
  alias_headers(include lib/matmul_intf.h ${folder}/matmul_intf.h ${folder}/matmul.h ${folder}/matmul_client.h)
  alias_headers(include ascendc/matmul_static_tiling.h ${folder}/tiling.h ${folder}/matmul_config.h
                ${folder}/constant_tiling.h)
endforeach()
alias_headers(include kernel_operator.h utils/debug/asc_assert.h utils/debug/asc_dump.h utils/debug/asc_printf.h)
foreach(part IN ITEMS algorithm cmath tuple type_traits utility)
  alias_headers(include ascendc/standard_library.h std/${part}.h utils/std/${part}.h)
endforeach()
alias_headers(include kernel_operator.h utils/base/sys_constants.h utils/base/sys_macros.h utils/common_types.h)
# Copies of the Tensor API in other projects include these by their files.
foreach(part IN ITEMS algorithm/max algorithm/min cmath/ceil_align cmath/ceil_division cmath/divide cmath/sqrt
                      type_traits/enable_if type_traits/integral_constant type_traits/is_const type_traits/is_integral)
  alias_headers(. include/ascendc/standard_library.h asc/impl/utils/std/${part}.h)
endforeach()
# The parts of the C API.
alias_headers(include c_api/asc_simd.h c_api/utils_intf.h c_api/utils/enum.h c_api/utils/union.h)
foreach(part IN ITEMS atomic cache_ctrl cube_compute cube_datamove misc scalar_compute sync sys_var vector_compute
                      vector_datamove)
  alias_headers(include c_api/asc_simd.h c_api/${part}/${part}.h)
endforeach()
foreach(part IN ITEMS convert load store vector)
  alias_headers(include c_api/asc_simd.h c_api/reg_compute/reg_${part}.h)
endforeach()
# And of the Tensor API.
foreach(part IN ITEMS algorithm/copy algorithm/mmad arch/arch atom/atom tensor/layout tensor/pointer tensor/tensor
                      utils/utils)
  alias_headers(include tensor_api/tensor.h tensor_api/${part}.h)
endforeach()
# And of SIMT's.
foreach(part IN ITEMS asc_bf16 asc_fp16 asc_fp8 common_functions device_atomic_functions device_functions
                      device_sync_functions device_types device_warp_functions math_constants math_functions
                      vector_functions cpp/kernel_simt_intf)
  alias_headers(include simt_api/asc_simt.h simt_api/${part}.h)
endforeach()
# The parts of the vector API.
set(parts atomic block_sync cache common data_copy determine_compute_sync dump_tensor list_tensor proposal scalar
          set_atomic sys_var utils vec_binary vec_binary_scalar vec_brcb vec_cmpsel vec_createvecindex vec_duplicate
          vec_gather vec_gather_mask vec_reduce vec_scatter vec_ternary_scalar vec_transpose vec_unary vec_vconv)
list(TRANSFORM parts REPLACE ".+" "operator_\\0_intf")
list(APPEND parts basic_intf common operator_intf struct_binary struct_brcb struct_data_copy struct_gather
     struct_proposal struct_transpose struct_unary tensor tpipe type vec_intf)
foreach(part IN LISTS parts)
  alias_headers(include kernel_operator.h kernel_${part}.h basic_api/kernel_${part}.h)
endforeach()
# And of the register API.
set(parts addrreg common copy datacopy gather_mask histograms maskreg membar pack struct vec_arange vec_binary
          vec_binary_scalar vec_cmpsel vec_duplicate vec_fused vec_reduce vec_ternary_scalar vec_unary vec_vconv)
list(TRANSFORM parts APPEND _intf)
foreach(part IN LISTS parts ITEMS intf utils)
  set(name reg_compute/kernel_reg_compute_${part}.h)
  alias_headers(include kernel_operator.h ${name} basic_api/${name})
endforeach()
# Files of its implementation, which kernels include all the same.
alias_headers(include kernel_operator.h kernel_event.h kernel_macros.h kernel_tensor_impl.h kernel_tpipe_impl.h
              kernel_utils.h impl/dav_c220/kernel_operator_reg_others_impl.h)
# The library's headers, each with one for the host beside it.
function(alias_library folder)
  foreach(root IN ITEMS adv_api lib)
    foreach(name IN LISTS ARGN)
      alias_headers(include kernel_operator.h ${root}/${folder}/${name}.h)
      alias_headers(include tiling/tiling_api.h ${root}/${folder}/${name}_tiling.h
                    ${root}/${folder}/${name}_tiling_intf.h)
    endforeach()
  endforeach()
endfunction()
alias_headers(include kernel_operator.h adv_api/kernel_api.h lib/kernel_api.h)
alias_library(activation geglu gelu logsoftmax reglu sigmoid silu simplesoftmax softmax softmaxflash softmaxflashv2
              softmaxflashv3 softmaxgrad swiglu swish)
alias_library(filter dropout)
alias_library(index arithprogression)
alias_library(math acos acosh asin asinh atan atanh axpy bitwise_and bitwise_not bitwise_or bitwise_xor ceil clamp cos
              cosh cumsum digamma erf erfc exp floor fma fmod frac hypot is_finite is_inf is_nan lgamma log
              logical_and logical_ands logical_not logical_or logical_ors logical_xor philox power rint round sign sin
              sincos sinh tan tanh trunc where xor)
alias_library(normalization batchnorm deepnorm groupnorm layernorm layernormgrad layernormgradbeta normalize rmsnorm
              welfordfinalize)
alias_library(pad broadcast pad)
alias_library(quantization antiquantize ascend_antiquant ascend_dequant ascend_quant dequantize quantize)
alias_library(reduce mean reduce reduce_xor_sum sum)
alias_library(select selectwithbytesmask)
alias_library(sort sort topk)
alias_library(transpose confusion_transpose transdata)
alias_library(utils init_global_memory)
# torch_npu ships ACL's headers too, and projects rely on that.
set(torch_include python/torch_npu/include)
foreach(folder IN ITEMS acl third_party/acl/inc/acl)
  alias_headers(. include/acl/acl.h ${torch_include}/${folder}/acl.h ${torch_include}/${folder}/acl_base.h
                ${torch_include}/${folder}/acl_rt.h)
endforeach()
