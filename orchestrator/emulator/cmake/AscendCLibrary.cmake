# ascendc_library() and its companions, for both find_package(ASC) and the older ascendc.cmake.
include_guard(GLOBAL)
include("${CMAKE_CURRENT_LIST_DIR}/Lacks.cmake")

function(ascendc_library name type)
  string(TOUPPER "${type}" type)
  if(NOT type MATCHES "^(STATIC|SHARED)$")
    message(FATAL_ERROR "ascendc_library(${name}) takes STATIC or SHARED, not ${type}.")
  endif()
  set_source_files_properties(${ARGN} PROPERTIES LANGUAGE ASC)
  if(ENABLE_ACLRT_LAUNCH OR _ASCEMU_LEGACY_CHIP)
    _ascemu_library_with_launchers(${name} ${type} ${ARGN})
  else()
    add_library(${name} ${type} ${ARGN})
  endif()
  target_include_directories(${name} INTERFACE "$ENV{ASCEND_HOME_PATH}/include")
  target_link_directories(${name} PUBLIC "$ENV{ASCEND_HOME_PATH}/lib64")
  target_link_libraries(${name} PUBLIC ascend_emulator ${CMAKE_DL_LIBS})
  if(_ASCEMU_LEGACY_CHIP)
    # The vendor builds these kernels as a project of their own, which add_compile_options() does not reach.
    set_property(TARGET ${name} PROPERTY COMPILE_OPTIONS "--npu-soc=${_ASCEMU_LEGACY_CHIP}")
    set_property(TARGET ${name}_kernels PROPERTY COMPILE_OPTIONS $<TARGET_PROPERTY:${name},COMPILE_OPTIONS>)
    set_target_properties(${name} PROPERTIES ARCHIVE_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib"
                                             LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/lib")
  endif()
  include(GNUInstallDirs)
  install(TARGETS ${name} LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} ARCHIVE DESTINATION ${CMAKE_INSTALL_LIBDIR})
endfunction()

# Compiling the kernels yields their headers. They are a target of their own, so that callers can wait for it.
function(_ascemu_library_with_launchers name type)
  set(headers "${CMAKE_BINARY_DIR}/include/${name}")
  file(MAKE_DIRECTORY "${headers}")
  add_library(${name}_kernels OBJECT ${ARGN})
  target_include_directories(${name}_kernels PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
  target_compile_definitions(${name}_kernels PRIVATE GEN_ACLRT $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
  target_compile_options(${name}_kernels PRIVATE $<TARGET_PROPERTY:${name},COMPILE_OPTIONS>)
  add_custom_target(
    ${name}_launch_headers
    COMMAND "${CMAKE_ASC_COMPILER}" --write-launch-headers "${headers}" "$<TARGET_OBJECTS:${name}_kernels>"
    BYPRODUCTS "${headers}/aclrtlaunch_declarations.txt"
    COMMAND_EXPAND_LISTS VERBATIM)
  add_dependencies(${name}_launch_headers ${name}_kernels)
  add_library(${name} ${type} $<TARGET_OBJECTS:${name}_kernels>)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ASC)
  add_dependencies(${name} ${name}_launch_headers)
  target_include_directories(${name} INTERFACE "${headers}")
  install(DIRECTORY "${headers}" DESTINATION include)
endfunction()

function(ascendc_include_directories name scope)
  target_include_directories(${name} ${scope} ${ARGN})
endfunction()

function(ascendc_compile_definitions name scope)
  target_compile_definitions(${name} ${scope} ${ARGN})
endfunction()

function(ascendc_compile_options name scope)
  # They are meant for bisheng, so never for the targets that link this one. Joined, as CMake drops repeats.
  list(JOIN ARGN " " options)
  target_compile_options(${name} PRIVATE "SHELL:${options}")
endfunction()

# Device-only binaries, and operator packages for the graph engine and aclnn.
foreach(name IN ITEMS ascendc_fatbin_library npu_op_code_gen npu_op_device_tiling_library npu_op_kernel_library
                      npu_op_kernel_options npu_op_kernel_sources npu_op_library npu_op_package npu_op_package_add)
  function(${name})
    _ascemu_lacks(${CMAKE_CURRENT_FUNCTION})
  endfunction()
endforeach()
