# Compiles the sources of each folder as one unit, because most of a small file's time goes to its headers.
# So a name in an unnamed namespace must be unique in its folder.
function(warpmend_compile_by_folder target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${WARPMEND_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(GET source PARENT_PATH folder)
    cmake_path(GET folder FILENAME group)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
  endforeach()
endfunction()

# Builds src/FOLDER as the library warpmend::FOLDER, with _ for /. USES are seen by its users, PRIVATE are not.
#   SYSTEM_HEADERS   it may include the operating system's headers
#   NO_SYSTEM_CALLS  it may not reach the operating system through the standard library either
#   FAST             it reads each byte of a large input, so it is compiled for speed
function(warpmend_layer folder)
  cmake_parse_arguments(PARSE_ARGV 1 layer "SYSTEM_HEADERS;NO_SYSTEM_CALLS;FAST" "" "USES;PRIVATE")
  string(REPLACE / _ name ${folder})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
  add_library(warpmend_${name} STATIC ${sources})
  add_library(warpmend::${name} ALIAS warpmend_${name})
  warpmend_compile_by_folder(warpmend_${name})
  target_include_directories(warpmend_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(warpmend_${name} PUBLIC warpmend_options ${layer_USES} PRIVATE ${layer_PRIVATE})
  if(layer_FAST)
    target_compile_options(warpmend_${name} PRIVATE $<$<CONFIG:Release>:-O2>)
  endif()

  set(visible ${folder})
  set(reachable ${folder} agents)
  foreach(used IN LISTS layer_USES layer_PRIVATE)
    if(used MATCHES "^warpmend::")
      # This fails for a layer that is not defined yet, which keeps them in order.
      get_target_property(its_layers ${used} VISIBLE_LAYERS)
      list(APPEND reachable ${its_layers})
      if(used IN_LIST layer_USES)
        list(APPEND visible ${its_layers})
      endif()
    endif()
  endforeach()
  list(REMOVE_DUPLICATES visible)
  set_target_properties(warpmend_${name} PROPERTIES VISIBLE_LAYERS "${visible}")
  list(REMOVE_DUPLICATES reachable)
  list(JOIN reachable "|" allowed)
  add_custom_command(TARGET warpmend_${name} PRE_LINK VERBATIM COMMAND ${CMAKE_COMMAND}
    -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR}/${folder} -DALLOWED=${allowed}
    -DSYSTEM_HEADERS=${layer_SYSTEM_HEADERS} -DNO_SYSTEM_CALLS=${layer_NO_SYSTEM_CALLS}
    -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayer.cmake)
endfunction()
