# Written the way projects in the wild are: a literal arch, one hard-coded CPU, and no link to libtorch.
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(difference LANGUAGES ASC CXX)
set(CMAKE_CXX_STANDARD 17)

function(ask_python result code)
  execute_process(COMMAND "${Python3_EXECUTABLE}" -c "${code}" OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()
ask_python(npu_package "import torch_npu; print(torch_npu.__path__[0])")
ask_python(torch_package "import torch; print(torch.__path__[0])")

set(cann "${ASCEND_HOME_PATH}/aarch64-linux")
add_library(difference_ops SHARED device/difference.asc bridge/bridge.cpp)
target_compile_options(difference_ops PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)
target_include_directories(difference_ops PRIVATE device "${torch_package}/include" "${npu_package}/include"
                                                  "${cann}/include")
target_link_directories(difference_ops PRIVATE "${cann}/lib64" "${npu_package}/lib")
target_link_libraries(difference_ops PRIVATE torch_npu ascendcl ascendc_runtime tiling_api platform register
                                             unified_dlog graph_base)
