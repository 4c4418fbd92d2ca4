# The folders of unit/ and fuzz/ mirror those of src/.

add_library(test_options INTERFACE)
target_include_directories(test_options INTERFACE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(test_options INTERFACE warpmend::main)

if(WARPMEND_TESTS)
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS unit/*.cpp)
  add_executable(unit_tests ${sources})
  warpmend_compile_by_folder(unit_tests)
  target_link_libraries(unit_tests PRIVATE test_options GTest::gtest_main rapidcheck)
  # Tests spend their time compiling, not running.
  target_compile_options(unit_tests PRIVATE -O0)
  set_target_properties(unit_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    PROPERTIES TIMEOUT 120 ENVIRONMENT RC_PARAMS=seed=1)
endif()

# Without libFuzzer the targets are still compiled, so that they keep up with the code and get linted.
add_custom_target(fuzzers)
file(GLOB_RECURSE fuzz_sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/fuzz fuzz/*.cpp)
list(FILTER fuzz_sources EXCLUDE REGEX "^seeds/")
foreach(source IN LISTS fuzz_sources)
  cmake_path(GET source STEM name)
  if(WARPMEND_FUZZ)
    add_executable(fuzz_${name} fuzz/${source})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    add_test(NAME fuzz_${name}.seeds COMMAND fuzz_${name} -runs=0 ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/seeds/${name})
  else()
    add_library(fuzz_${name} OBJECT fuzz/${source})
    target_compile_options(fuzz_${name} PRIVATE -O0)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE test_options)
  add_dependencies(fuzzers fuzz_${name})
endforeach()
