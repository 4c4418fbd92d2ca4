cmake_minimum_required(VERSION 3.22)
set(CMAKE_BUILD_TYPE Release CACHE STRING "Release, Debug or RelWithDebInfo")
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG" CACHE STRING "Only the few hot files gain from -O3")
project(warpmend VERSION 0.1.0 LANGUAGES C CXX
  DESCRIPTION "Finds out why a CUDA project fails to build, load or compute correctly")

option(WARPMEND_TESTS "Build the unit tests" OFF)
option(WARPMEND_FUZZ "Build the fuzz targets (needs Clang)" OFF)
option(WARPMEND_STATIC "Link statically, so that the program runs whatever the machine's glibc" ON)
option(WARPMEND_UNITY "Compile each folder as one unit, which is several times quicker" ON)
option(WARPMEND_WERROR "Treat compiler warnings as errors" OFF)
option(WARPMEND_UNPACK_LIBRARIES "Download missing Debian or Ubuntu libraries into the build folder" OFF)
set(WARPMEND_SANITIZE "" CACHE STRING "Sanitizers for everything but the agents, such as address,undefined")

set(CMAKE_C_STANDARD 11)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/Options.cmake)
include(cmake/Dependencies.cmake)
include(cmake/Layers.cmake)
include(cmake/Embed.cmake)

add_subdirectory(agents)

# A layer may use only those before it.
foreach(layer base sandbox catalog binary numerics machine diagnose capture project workspace audit repair experiment trace
    report cli)
  add_subdirectory(src/${layer})
endforeach()
add_subdirectory(packaging)

if(WARPMEND_TESTS OR WARPMEND_FUZZ)
  enable_testing()
  add_subdirectory(tests)
endif()
