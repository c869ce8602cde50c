# Gives the toolchain's root the folders, libraries and files that projects look for in CANN.

# Projects link CANN's libraries by name. Each is the runtime here, and what links them records the runtime's
# own name, so an emulator build cannot load against a real CANN.
set(layout "${CMAKE_BINARY_DIR}/layout")
file(MAKE_DIRECTORY "${layout}/asc" "${layout}/ascendc" "${layout}/bin" "${layout}/ccec_compiler" "${layout}/lib64"
     "${layout}/tikcpp/samples")
foreach(name IN ITEMS acl_mdl acl_op_compiler acl_op_executor acl_rt acl_rtc ascend_dump ascend_hal ascendalog
                      ascendc_runtime ascendcl c_sec error_manager exe_graph ge_common_base graph graph_base hccl hcomm
                      metadef mmpa ms_tools_ext msprofiler nnopbase opapi platform profapi register rt2_registry runtime
                      slog tiling_api unified_dlog)
  file(CREATE_LINK libascend_emulator.so "${layout}/lib64/lib${name}.so" SYMBOLIC)
endforeach()
# The vendor's archives, which projects name by their paths. A linker script may stand where an archive does.
foreach(name IN ITEMS ascendc_runtime rt2_registry tiling_api)
  file(WRITE "${layout}/lib64/lib${name}.a" "INPUT(libascend_emulator.so)\n")
endforeach()
file(CREATE_LINK ../bin "${layout}/ccec_compiler/bin" SYMBOLIC)
file(CREATE_LINK bisheng "${layout}/bin/ccec" SYMBOLIC)

# Where the releases of CANN keep their CMake files.
function(forward_cmake name real)
  file(WRITE "${layout}/tikcpp/ascendc_kernel_cmake/${name}" "include(\"\$ENV{ASCEND_HOME_PATH}/lib64/cmake/${real}\")\n")
endfunction()
foreach(name IN ITEMS ascendc.cmake ASCConfig.cmake AICPUConfig.cmake)
  forward_cmake(${name} ${name})
endforeach()
foreach(name IN ITEMS asc-config.cmake FindASC.cmake ASC_CMake/FindASC.cmake asc_modules/FindASC.cmake)
  forward_cmake(${name} ASCConfig.cmake)
endforeach()
file(CREATE_LINK ../ascendc_kernel_cmake "${layout}/tikcpp/samples/cmake" SYMBOLIC)

# Projects hard-code either CPU, whatever the host is, and the folders of older releases.
foreach(link IN ITEMS asc/include ascendc/include tikcpp/tikcfw)
  file(CREATE_LINK ../include "${layout}/${link}" SYMBOLIC)
endforeach()
file(CREATE_LINK include "${layout}/pkg_inc" SYMBOLIC)
foreach(parent IN ITEMS aarch64-linux x86_64-linux acllib ascendc_devkit compiler runtime toolkit tools)
  file(MAKE_DIRECTORY "${layout}/${parent}")
  foreach(folder IN ITEMS asc ascendc bin ccec_compiler include lib64 pkg_inc tikcpp)
    file(CREATE_LINK ../${folder} "${layout}/${parent}/${folder}" SYMBOLIC)
  endforeach()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/versions.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/header_aliases.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/host_header_aliases.cmake")

install(FILES cmake/set_env.sh DESTINATION .)
install(FILES cmake/set_env.sh DESTINATION bin RENAME setenv.bash)
install(PROGRAMS layout/npu-smi.sh DESTINATION bin RENAME npu-smi)
configure_file(layout/host_compiler.in host_compiler @ONLY)
foreach(name IN ITEMS c++ g++)
  install(PROGRAMS "${CMAKE_BINARY_DIR}/host_compiler" DESTINATION libexec/host_compiler RENAME ${name})
endforeach()
install(DIRECTORY cmake DESTINATION lib64)
install(DIRECTORY include "${layout}/" DESTINATION .)

# Under `orchestrate exec`, `import torch` brings the device in, as it does with the real package.
file(WRITE "${CMAKE_BINARY_DIR}/METADATA" "Metadata-Version: 2.1\nName: ascend-emulator\nVersion: 0\n")
file(WRITE "${CMAKE_BINARY_DIR}/entry_points.txt" "[torch.backends]\ntorch_npu = torch_npu:_autoload\n"
     "[torch_dynamo_backends]\nnpugraph_ex = torch_npu.dynamo:npugraph_ex\nnpugraphs = torch_npu.dynamo:npugraph_ex\n"
     "npu = torch_npu.dynamo:graph_engine\n")
install(FILES "${CMAKE_BINARY_DIR}/METADATA" "${CMAKE_BINARY_DIR}/entry_points.txt"
        DESTINATION python/ascend_emulator-0.dist-info)
