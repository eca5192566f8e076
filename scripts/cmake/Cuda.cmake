# Finds nvcc, and sets VOXELSMITH_HAS_CUDA.

set(VOXELSMITH_HAS_CUDA OFF)
if(VOXELSMITH_CUDA)
  find_program(CMAKE_CUDA_COMPILER NAMES $ENV{CUDACXX} nvcc PATHS /usr/local/cuda/bin)
  if(CMAKE_CUDA_COMPILER)
    set(VOXELSMITH_HAS_CUDA ON)
  elseif(NOT VOXELSMITH_CUDA STREQUAL "AUTO")
    message(FATAL_ERROR "VOXELSMITH_CUDA is ON, but nvcc was not found.")
  endif()
endif()

if(NOT VOXELSMITH_HAS_CUDA)
  message(WARNING "BUILDING WITHOUT CUDA: filters will run on the CPU, even on a machine with an "
                  "NVIDIA GPU. With an NVIDIA driver installed, scripts/run fetches a toolkit.")
  return()
endif()

set(VOXELSMITH_GPUS "" CACHE STRING
    "CUDA architectures if CMAKE_CUDA_ARCHITECTURES is unset, or 'all' to force every generation")
if(VOXELSMITH_GPUS STREQUAL "all")
  set(architectures "")
elseif(CMAKE_CUDA_ARCHITECTURES)
  set(architectures ${CMAKE_CUDA_ARCHITECTURES})
elseif(NOT "$ENV{CUDAARCHS}" STREQUAL "")
  set(architectures $ENV{CUDAARCHS})
else()
  set(architectures ${VOXELSMITH_GPUS})
endif()

# This variable stops CMake from caching nvcc's default, so the cache holds only a user's own list.
set(CMAKE_CUDA_ARCHITECTURES 75)
enable_language(CUDA)
if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12)
  message(FATAL_ERROR "${CMAKE_CUDA_COMPILER} is CUDA ${CMAKE_CUDA_COMPILER_VERSION}; 12 or newer "
                      "is needed. Name another in CMAKE_CUDA_COMPILER, or set VOXELSMITH_CUDA=OFF.")
endif()

# The default is machine code for each generation, which also runs on its later minor versions, and
# PTX of the newest generation for future GPUs. scripts/check-builds reads the longer list.
if(NOT architectures)
  if(CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.8)
    set(architectures 75-real 80-real 86-real 90)
  else()
    set(architectures 75-real 80-real 86-real 90-real 100-real 120)
  endif()
endif()
set(CMAKE_CUDA_ARCHITECTURES ${architectures})

# CMake 3.25 cannot ask nvcc for C++20, and fails if it has to try, so its C++17 is redefined.
set(CMAKE_CUDA_STANDARD 17)
set(CMAKE_CUDA17_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA17_EXTENSION_COMPILE_OPTION -std=c++20)

# The static runtime loads the driver only when it is first used, so programs start without one.
set(CMAKE_CUDA_RUNTIME_LIBRARY Static)
