cmake_minimum_required(VERSION 3.16)

set(NPU_ARCH "dav-2201" CACHE STRING "NPU architecture to compile for")
set(CMAKE_ASC_ARCHITECTURES "${NPU_ARCH}")

# The package defines the ASC language, so it comes before project().
find_package(ASC REQUIRED)
project(rms_norm_ops LANGUAGES ASC CXX)

include(cmake/LocateTorch.cmake)
set(CMAKE_CXX_STANDARD ${TORCH_CXX_STANDARD})
set(CMAKE_CXX_STANDARD_REQUIRED ON)

set(CANN_DIR "$ENV{ASCEND_HOME_PATH}")
set(CANN_HOST_DIR "${CANN_DIR}/${CMAKE_SYSTEM_PROCESSOR}-linux")

# CANN adds this flag by itself only from 9.1 on. The host compiler must not see it.
add_compile_options("$<$<COMPILE_LANGUAGE:ASC>:--npu-arch=${NPU_ARCH}>")

add_library(rms_norm_ops SHARED
  op_kernel/rms_norm_kernel.asc
  op_extension/rms_norm_torch.cpp
  op_extension/register.cpp
)
# torch_npu bundles its own ACL headers: the C++ files get those, and the kernel gets CANN's.
target_include_directories(rms_norm_ops SYSTEM PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:${TORCH_DIR}/include>"
  "$<$<COMPILE_LANGUAGE:CXX>:${TORCH_DIR}/include/torch/csrc/api/include>"
  "$<$<COMPILE_LANGUAGE:CXX>:${TORCH_NPU_DIR}/include>"
  "${CANN_HOST_DIR}/include"
)
# The C++ files only check arguments and launch, so optimising them would buy nothing but compile time.
target_compile_options(rms_norm_ops PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-O0;-Wall;-Wextra;-D_GLIBCXX_USE_CXX11_ABI=${TORCH_CXX11_ABI}>"
)
target_link_directories(rms_norm_ops PRIVATE
  "${TORCH_DIR}/lib" "${TORCH_NPU_DIR}/lib" "${CANN_DIR}/lib64" "${CANN_HOST_DIR}/lib64"
)
# The host compiler links this target, so the libraries that bisheng would add are named here.
target_link_libraries(rms_norm_ops PRIVATE
  torch_npu torch_cpu c10
  ascendc_runtime ascendcl runtime profapi mmpa ascend_dump error_manager c_sec dl
)
