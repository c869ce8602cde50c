# Gives the toolchain's root the folders, libraries and files that projects look for in CANN.

# Projects link CANN's libraries by name. Each is the runtime here, and what links them records the runtime's
# own name, so an emulator build cannot load against a real CANN.
set(layout "${CMAKE_BINARY_DIR}/layout")
file(MAKE_DIRECTORY "${layout}/lib64" "${layout}/ccec_compiler")
foreach(name IN ITEMS acl_rt ascend_dump ascendalog ascendc_runtime ascendcl c_sec error_manager ge_common_base
                      graph_base mmpa platform profapi register runtime tiling_api unified_dlog)
  file(CREATE_LINK libascend_emulator.so "${layout}/lib64/lib${name}.so" SYMBOLIC)
endforeach()
file(CREATE_LINK ../bin "${layout}/ccec_compiler/bin" SYMBOLIC)
# Projects hard-code either CPU, whatever the host is, and the folders of older releases.
file(WRITE "${layout}/tikcpp/ascendc_kernel_cmake/ascendc.cmake"
     "include(\"\$ENV{ASCEND_HOME_PATH}/lib64/cmake/ascendc.cmake\")\n")
file(CREATE_LINK ../include "${layout}/tikcpp/tikcfw" SYMBOLIC)
foreach(parent IN ITEMS aarch64-linux x86_64-linux ascendc_devkit compiler runtime tools)
  file(MAKE_DIRECTORY "${layout}/${parent}")
  foreach(folder IN ITEMS ccec_compiler include lib64 tikcpp)
    file(CREATE_LINK ../${folder} "${layout}/${parent}/${folder}" SYMBOLIC)
  endforeach()
endforeach()

include("${CMAKE_CURRENT_LIST_DIR}/header_aliases.cmake")

install(FILES cmake/set_env.sh DESTINATION .)
install(FILES cmake/set_env.sh DESTINATION bin RENAME setenv.bash)
install(DIRECTORY cmake DESTINATION lib64)
install(DIRECTORY include "${layout}/" DESTINATION .)

# Under `orchestrate exec`, `import torch` brings the device in, as it does with the real package.
file(WRITE "${CMAKE_BINARY_DIR}/METADATA" "Metadata-Version: 2.1\nName: ascend-emulator\nVersion: 0\n")
file(WRITE "${CMAKE_BINARY_DIR}/entry_points.txt" "[torch.backends]\ntorch_npu = torch_npu:_autoload\n")
install(FILES "${CMAKE_BINARY_DIR}/METADATA" "${CMAKE_BINARY_DIR}/entry_points.txt"
        DESTINATION python/ascend_emulator-0.dist-info)
