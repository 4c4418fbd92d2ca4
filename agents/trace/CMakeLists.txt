# The tracer is linked against a placeholder with the name that the real driver gets in warpmend's scratch folder.
file(CONFIGURE OUTPUT empty.c CONTENT "extern int nothing;\n")
add_library(driver_placeholder SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
set_target_properties(driver_placeholder PROPERTIES OUTPUT_NAME warpmend-driver)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tracer MODULE ${sources})
warpmend_compile_as_one(tracer)
target_compile_options(tracer PRIVATE -fno-exceptions -fno-rtti -U_GLIBCXX_ASSERTIONS)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64")
  # Otherwise a prefetch for writing only reads.
  target_compile_options(tracer PRIVATE -mprfchw)
endif()
target_link_libraries(tracer PRIVATE warpmend_agent_options
  -Wl,--push-state,--no-as-needed driver_placeholder -l:libdl.so.2 -Wl,--pop-state)
target_link_options(tracer PRIVATE -static-libstdc++ -static-libgcc
  LINKER:--as-needed,-z,defs,-z,nodelete,-soname,libcuda.so.1,--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tracer PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/agents
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
# A compiler cache declines files with .incbin, so the kernel is never stale.
set_source_files_properties(scanner.cpp PROPERTIES OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/scan.ptx
  COMPILE_DEFINITIONS SCAN_PTX="${CMAKE_CURRENT_SOURCE_DIR}/scan.ptx")
