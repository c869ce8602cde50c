# Stops CMake at something that the emulator lacks, and tells `orchestrate exec`, which sees no more of CMake than
# its exit status.
function(_ascemu_lacks what)
  if(DEFINED ENV{ORCHESTRATE_DEVICE_LOG})
    string(REGEX REPLACE "[^ A-Za-z0-9_=]" "?" plain "${what}")
    file(APPEND "$ENV{ORCHESTRATE_DEVICE_LOG}"
         "{\"kind\":\"unsupported_api\",\"source\":\"infra\",\"message\":\"The emulator lacks ${plain}.\"}\n")
  endif()
  message(FATAL_ERROR "the emulator lacks ${what}")
endfunction()
