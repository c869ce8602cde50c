# More names for the host's headers. alias_headers() is in header_aliases.cmake.
alias_headers(include acl/acl.h acl/acl_mdl.h acl/acl_op.h acl/error_codes/rt_error_codes.h)
foreach(folder IN ITEMS runtime experiment/runtime/runtime)
  alias_headers(include runtime/rt.h ${folder}/base.h ${folder}/dev.h ${folder}/rt.h ${folder}/rt_ffts.h)
endforeach()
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
