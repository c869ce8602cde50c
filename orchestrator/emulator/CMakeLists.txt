# Builds the emulator's toolchain root, which has the shape of a CANN installation. toolchain.py runs this.
cmake_minimum_required(VERSION 3.24)
project(ascend_emulator LANGUAGES CXX)

set(TORCH_DIR "" CACHE PATH "The torch package")
set(TORCH_CXX11_ABI 1 CACHE STRING "torch's value of _GLIBCXX_USE_CXX11_ABI")
set(RUNTIME_OPTIMISATION -O2 CACHE STRING "How the runtime is optimised")
set(DRIVER_PYTHON "" CACHE FILEPATH "The interpreter that runs the compiler driver")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra)

# First, because its files take longest to compile.
if(TORCH_DIR)
  add_library(torch_npu SHARED torch_npu/csrc/operators.cpp torch_npu/csrc/device.cpp)
  target_compile_features(torch_npu PRIVATE cxx_std_20)
  target_compile_definitions(torch_npu PRIVATE _GLIBCXX_USE_CXX11_ABI=${TORCH_CXX11_ABI})
  target_include_directories(torch_npu PRIVATE torch_npu/include)
  target_include_directories(torch_npu SYSTEM PRIVATE "${TORCH_DIR}/include")
  target_link_directories(torch_npu PRIVATE "${TORCH_DIR}/lib")
  target_link_libraries(torch_npu PRIVATE ascend_emulator c10 torch_cpu)
  set_target_properties(torch_npu PROPERTIES INSTALL_RPATH "$ORIGIN/../../../lib64;${TORCH_DIR}/lib")
  install(TARGETS torch_npu DESTINATION python/torch_npu/lib)
  install(DIRECTORY torch_npu DESTINATION python REGEX "torch_npu/csrc/[a-z_]+\\.(cpp|h)$" EXCLUDE
          PATTERN torchair EXCLUDE PATTERN __pycache__ EXCLUDE)
  install(DIRECTORY torch_npu/torchair DESTINATION python PATTERN __pycache__ EXCLUDE)
  configure_file(cmake/Caffe2Config.cmake.in Caffe2Config.cmake @ONLY)
  install(FILES "${CMAKE_BINARY_DIR}/Caffe2Config.cmake" DESTINATION lib64/cmake)
endif()

file(GLOB_RECURSE runtime_sources runtime/*.cpp)
add_library(ascend_emulator SHARED ${runtime_sources})
target_include_directories(ascend_emulator PUBLIC include PRIVATE runtime)
target_link_libraries(ascend_emulator PRIVATE ${CMAKE_DL_LIBS} pthread)
# Fused multiply-adds would round differently from the chip's separate instructions.
target_compile_options(ascend_emulator PRIVATE ${RUNTIME_OPTIMISATION} -ftree-vectorize -fwrapv -ffp-contract=off
                                               -fno-math-errno -fno-trapping-math -fno-semantic-interposition)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(ascend_emulator PRIVATE -march=native)
endif()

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
alias_headers(include tiling/platform/platform_ascendc.h platform/platform_ascendc.h platform/soc_spec.h
              kernel_tiling/kernel_tiling.h)
alias_headers(include kernel_operator.h kernel_operator_intf.h kernel_basic_intf.h kernel_common.h kernel_tensor.h
              kernel_tpipe.h kernel_type.h kernel_utils.h kernel_operator_list_tensor_intf.h
              basic_api/kernel_basic_intf.h
              basic_api/kernel_operator_block_sync_intf.h utils/debug/asc_assert.h utils/debug/asc_dump.h
              utils/debug/asc_printf.h)
# torch_npu ships ACL's headers too, and projects rely on that.
set(torch_include python/torch_npu/include)
foreach(folder IN ITEMS acl third_party/acl/inc/acl)
  alias_headers(. include/acl/acl.h ${torch_include}/${folder}/acl.h ${torch_include}/${folder}/acl_base.h
                ${torch_include}/${folder}/acl_rt.h)
endforeach()

configure_file(driver/bisheng.in bisheng @ONLY)
install(PROGRAMS "${CMAKE_BINARY_DIR}/bisheng" DESTINATION bin)
install(DIRECTORY driver/ DESTINATION libexec/asc_driver PATTERN bisheng.in EXCLUDE PATTERN __pycache__ EXCLUDE)
install(FILES cmake/set_env.sh DESTINATION .)
install(FILES cmake/set_env.sh DESTINATION bin RENAME setenv.bash)
install(DIRECTORY cmake DESTINATION lib64)
install(DIRECTORY include "${layout}/" DESTINATION .)
install(TARGETS ascend_emulator DESTINATION lib64)

# Under `orchestrate exec`, `import torch` brings the device in, as it does with the real package.
file(WRITE "${CMAKE_BINARY_DIR}/METADATA" "Metadata-Version: 2.1\nName: ascend-emulator\nVersion: 0\n")
file(WRITE "${CMAKE_BINARY_DIR}/entry_points.txt" "[torch.backends]\ntorch_npu = torch_npu:_autoload\n")
install(FILES "${CMAKE_BINARY_DIR}/METADATA" "${CMAKE_BINARY_DIR}/entry_points.txt"
        DESTINATION python/ascend_emulator-0.dist-info)
