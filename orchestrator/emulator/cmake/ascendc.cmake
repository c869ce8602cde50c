# The older route to ascendc_library(): included by its path, after project(), with the chip in SOC_VERSION.

if(NOT SOC_VERSION)
  message(FATAL_ERROR "Set SOC_VERSION, such as Ascend910B3, before including ascendc.cmake.")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/ASCConfig.cmake")
if(RUN_MODE AND NOT RUN_MODE STREQUAL npu)
  _ascemu_lacks("RUN_MODE=${RUN_MODE}")
endif()
set(_ASCEMU_LEGACY_CHIP "${SOC_VERSION}")
set(ASCENDC_DEVKIT_PATH "$ENV{ASCEND_HOME_PATH}/${CMAKE_HOST_SYSTEM_PROCESSOR}-linux")
set(CCEC_PATH "${ASCENDC_DEVKIT_PATH}/ccec_compiler/bin")
set(ASCENDC_RUNTIME "$ENV{ASCEND_HOME_PATH}/lib64/libascendc_runtime.a")

enable_language(ASC)

if(NOT TARGET host_intf_pub)
  add_library(host_intf_pub INTERFACE)
  target_include_directories(host_intf_pub INTERFACE "$ENV{ASCEND_HOME_PATH}/include")
  target_link_directories(host_intf_pub INTERFACE "$ENV{ASCEND_HOME_PATH}/lib64")
endif()
