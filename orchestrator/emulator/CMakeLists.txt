# Builds the emulator's toolchain root, which has the shape of a CANN installation. toolchain.py runs this.
cmake_minimum_required(VERSION 3.24)
project(ascend_emulator LANGUAGES CXX)

set(TORCH_DIR "" CACHE PATH "The torch package")
set(TORCH_CXX11_ABI 1 CACHE STRING "torch's value of _GLIBCXX_USE_CXX11_ABI")
set(RUNTIME_OPTIMISATION -O2 CACHE STRING "How the runtime is optimised")
set(ZIG "" CACHE FILEPATH "The program of the ziglang package, whose clang compiles kernels")
set(DRIVER_PYTHON "" CACHE FILEPATH "The interpreter that runs the compiler driver")

set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
add_compile_options(-Wall -Wextra)

# First, because its files take longest to compile.
if(TORCH_DIR)
  file(GLOB torch_sources torch_npu/csrc/*.cpp)
  add_library(torch_npu SHARED ${torch_sources})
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
# Each folder is one unit, since parsing the same headers for every file took most of a first use.
set_target_properties(ascend_emulator PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS runtime_sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(RELATIVE_PATH folder)
  string(MAKE_C_IDENTIFIER "${folder}" unit)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${unit})
endforeach()
target_include_directories(ascend_emulator PUBLIC include PRIVATE runtime)
target_link_libraries(ascend_emulator PRIVATE ${CMAKE_DL_LIBS} pthread)
# Fused multiply-adds would round differently from the chip's separate instructions.
target_compile_options(ascend_emulator PRIVATE ${RUNTIME_OPTIMISATION} -ftree-vectorize -fwrapv -ffp-contract=off
                                               -fno-math-errno -fno-trapping-math -fno-semantic-interposition)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64)
  target_compile_options(ascend_emulator PRIVATE -march=native)
endif()

file(GLOB timing_sources timing/*.cpp)
add_executable(replay ${timing_sources})
target_include_directories(replay PRIVATE runtime)
# As one unit, it compiles in a third of the time. Without fused multiply-adds, every machine gets the same times.
set_target_properties(replay PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(replay PRIVATE -O2 -ffp-contract=off)
install(TARGETS replay DESTINATION libexec)

configure_file(driver/bisheng.in bisheng @ONLY)
install(PROGRAMS "${CMAKE_BINARY_DIR}/bisheng" DESTINATION bin)
install(DIRECTORY driver/ DESTINATION libexec/asc_driver PATTERN bisheng.in EXCLUDE PATTERN __pycache__ EXCLUDE)
# The driver starts once for each source, also where Python may not save its bytecode.
install(CODE "execute_process(COMMAND [[${DRIVER_PYTHON}]] -m compileall -q \"\${CMAKE_INSTALL_PREFIX}/libexec\")")
install(TARGETS ascend_emulator DESTINATION lib64)

include(layout/layout.cmake)
