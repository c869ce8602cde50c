# More names for the host's headers. alias_headers() is in header_aliases.cmake.
alias_headers(include acl/acl.h acl/acl_mdl.h acl/acl_op.h acl/error_codes/rt_error_codes.h)
foreach(folder IN ITEMS runtime experiment/runtime/runtime)
  alias_headers(include runtime/rt.h ${folder}/base.h ${folder}/dev.h ${folder}/rt.h ${folder}/rt_ffts.h)
endforeach()
alias_headers(include aclnn/acl_meta.h aclnn/aclnn_base.h)
alias_headers(include base/dlog_pub.h dlog_pub.h toolchain/slog.h)
alias_headers(include version/asc_devkit_version.h ascendc/asc_devkit_version.h)
alias_headers(include tiling/platform/platform_ascendc.h utils/tiling/platform/platform_ascendc.h)

foreach(folder IN ITEMS acl third_party/acl/inc/acl)
  alias_headers(. include/acl/acl_prof.h ${torch_include}/${folder}/acl_prof.h)
endforeach()
foreach(name IN ITEMS aten/NPUNativeFunctions.h framework/utils/CalcuOpUtil.h framework/utils/NpuUtils.h
                      framework/utils/OpAdapter.h)
  alias_headers(${torch_include} torch_npu/csrc/framework/utils/OpPreparation.h torch_npu/csrc/${name})
endforeach()
alias_headers(${torch_include} torch_npu/csrc/core/npu/NPUFunctions.h torch_npu/csrc/core/npu/NPUMacros.h
              torch_npu/csrc/framework/interface/EnvVariables.h torch_npu/csrc/npu/Module.h)

# The parts of the tiling library.
alias_headers(include tiling/tiling_api.h adv_api/tiling_api.h lib/tiling_api.h tiling_api.h)
foreach(folder IN ITEMS adv_api/matmul lib/matmul matmul tiling/matmul tiling/matrix)
  alias_headers(include tiling/matmul_tiling.h ${folder}/bmm_tiling.h ${folder}/matmul_tiling.h
                ${folder}/matmul_tiling_base.h ${folder}/matmul_tilingdata.h)
endforeach()
alias_headers(include kernel_tiling/kernel_tiling.h adv_api/kernel_tiling.h kernel_tiling.h)
