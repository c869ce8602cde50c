# Replaces the template's. It finds torch as most projects do: by importing it.
cmake_minimum_required(VERSION 3.16)
find_package(ASC REQUIRED)
project(my_op_ops LANGUAGES ASC CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
function(ask_python result code)
  execute_process(COMMAND "${Python3_EXECUTABLE}" -c "${code}" OUTPUT_VARIABLE answer
                  OUTPUT_STRIP_TRAILING_WHITESPACE)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()
ask_python(torch_cmake "import torch; print(torch.utils.cmake_prefix_path)")
ask_python(npu_package "import torch_npu; print(torch_npu.__path__[0])")
find_package(Torch REQUIRED HINTS "${torch_cmake}")

set(cann "$ENV{ASCEND_HOME_PATH}")
add_library(my_op_ops SHARED op_kernel/my_op_kernel.asc op_extension/my_op_torch.cpp op_extension/register.cpp)
target_compile_options(my_op_ops PRIVATE $<$<COMPILE_LANGUAGE:ASC>:--npu-arch=dav-2201>)
target_include_directories(my_op_ops PRIVATE ${TORCH_INCLUDE_DIRS} ${Python3_INCLUDE_DIRS} "${npu_package}/include"
                                             "${cann}/include")
target_link_directories(my_op_ops PRIVATE "${cann}/lib64" "${npu_package}/lib")
target_link_libraries(my_op_ops PRIVATE torch_npu ascendcl ascendc_runtime)
