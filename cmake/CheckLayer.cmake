# cmake -DFOLDER=src/LAYER -DALLOWED=base|catalog -P CheckLayer.cmake
# All layers share one include path, so the compiler alone would let a header of any of them through.

file(GLOB_RECURSE files ${FOLDER}/*.cpp ${FOLDER}/*.hpp)
foreach(file IN LISTS files)
  file(STRINGS ${file} includes REGEX "^#include \"")
  list(FILTER includes EXCLUDE REGEX "^#include \"(${ALLOWED})/")
  if(includes)
    message(SEND_ERROR "${file} has ${includes}, but its layer links only ${ALLOWED}")
  endif()
  file(STRINGS ${file} includes REGEX "^#include <(sys/|linux/|(unistd|fcntl|signal|spawn|poll|dirent|dlfcn|pwd|glob)\\.h|csignal|fstream)")
  if(includes AND NOT FOLDER MATCHES "/(base|sandbox)$")
    message(SEND_ERROR "${file} has ${includes}, but system calls belong in src/base and src/sandbox")
  endif()
endforeach()
