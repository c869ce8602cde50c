include("${CMAKE_CURRENT_LIST_DIR}/Lacks.cmake")
_ascemu_lacks("the AICPU language")
