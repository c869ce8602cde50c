# The older route to ascendc_library(): included by its path, after project(), with the chip in SOC_VERSION.

if(NOT SOC_VERSION)
  message(FATAL_ERROR "Set SOC_VERSION, such as Ascend910B3, before including ascendc.cmake.")
endif()
if(RUN_MODE AND NOT RUN_MODE STREQUAL npu)
  message(FATAL_ERROR "the emulator lacks RUN_MODE=${RUN_MODE}")
endif()
set(_ASCEMU_LEGACY_CHIP "${SOC_VERSION}")

include("$ENV{ASCEND_HOME_PATH}/lib64/cmake/ASCConfig.cmake")
enable_language(ASC)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE)
  target_include_directories(host_intf_pub INTERFACE "$ENV{ASCEND_HOME_PATH}/include")
  target_link_directories(host_intf_pub INTERFACE "$ENV{ASCEND_HOME_PATH}/lib64")
endif()
