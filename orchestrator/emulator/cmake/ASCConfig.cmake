# find_package(ASC) on the emulator: makes ASC a language that project() can enable.

if(NOT EXISTS "$ENV{ASCEND_HOME_PATH}")
  message(FATAL_ERROR "The environment variable ASCEND_HOME_PATH is not set. Run CMake through `orchestrate exec`.")
endif()

list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(ASCEND_CANN_PACKAGE_PATH "$ENV{ASCEND_HOME_PATH}" CACHE PATH "The toolchain's root")
include("${CMAKE_CURRENT_LIST_DIR}/AscendCLibrary.cmake")
