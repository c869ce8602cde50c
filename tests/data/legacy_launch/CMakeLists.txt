cmake_minimum_required(VERSION 3.16)
project(legacy_launch LANGUAGES CXX)
set(SOC_VERSION "Ascend910B1" CACHE STRING "The chip")
include($ENV{ASCEND_HOME_PATH}/compiler/tikcpp/ascendc_kernel_cmake/ascendc.cmake)

ascendc_library(kernels STATIC kernels.cpp)
ascendc_compile_definitions(kernels PRIVATE OFFSET=100)
ascendc_compile_options(kernels PRIVATE --cce-auto-sync -forward-options-to-host-compiler -Wall)
ascendc_include_directories(kernels PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})

add_executable(app main.cpp)
target_link_libraries(app PRIVATE host_intf_pub kernels)
