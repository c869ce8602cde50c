# Sets TORCH_DIR, TORCH_NPU_DIR, TORCH_CXX_STANDARD and TORCH_CXX11_ABI for the Python in Python3_EXECUTABLE.
# Importing torch would take seconds, and find_package(Torch) demands a CUDA toolkit for a CUDA build of torch.

if(NOT Python3_EXECUTABLE)
  find_package(Python3 REQUIRED COMPONENTS Interpreter)
endif()

function(locate_python_package package result)
  execute_process(
    COMMAND "${Python3_EXECUTABLE}" -c
            "import importlib.util as u; print(u.find_spec('${package}').submodule_search_locations[0])"
    OUTPUT_VARIABLE output
    OUTPUT_STRIP_TRAILING_WHITESPACE
    RESULT_VARIABLE status
    ERROR_QUIET
  )
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "${Python3_EXECUTABLE} has no ${package}. "
                        "Install it, or name another interpreter with -DPython3_EXECUTABLE=PATH.")
  endif()
  # Start-up hooks of the interpreter may print lines of their own first.
  string(REGEX MATCH "[^\n]+$" directory "${output}")
  set(${result} "${directory}" PARENT_SCOPE)
endfunction()

locate_python_package(torch TORCH_DIR)
locate_python_package(torch_npu TORCH_NPU_DIR)

file(READ "${TORCH_DIR}/share/cmake/Torch/TorchConfig.cmake" torch_config)

set(TORCH_CXX_STANDARD 17)
if(torch_config MATCHES "CXX_STANDARD ([0-9]+)")
  set(TORCH_CXX_STANDARD ${CMAKE_MATCH_1})
endif()

# Releases that no longer record the ABI always use the new one.
set(TORCH_CXX11_ABI 1)
if(torch_config MATCHES "_GLIBCXX_USE_CXX11_ABI=([01])")
  set(TORCH_CXX11_ABI ${CMAKE_MATCH_1})
endif()
