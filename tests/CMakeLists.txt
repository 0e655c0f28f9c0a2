find_package(GTest REQUIRED)

file(GLOB conformance_sources CONFIGURE_DEPENDS conformance/*.cpp)
add_executable(conformance_tests ${conformance_sources} ../examples/adapter/seqpacket.cpp)
target_link_libraries(conformance_tests PRIVATE mwbench_runner mwbench_registry GTest::gtest)
target_compile_options(conformance_tests PRIVATE -O0)
target_compile_definitions(conformance_tests PRIVATE
                           MWBENCH_VARIANTS="${CMAKE_CURRENT_SOURCE_DIR}/conformance/variants")

add_executable(private-broker tools/private_broker.cpp)
target_link_libraries(private-broker PRIVATE mwbench_host mwbench_registry)

add_dependencies(conformance_tests mwbench)
add_dependencies(private-broker mwbench)

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.cpp)
add_executable(unit_tests ${unit_sources})
target_link_libraries(unit_tests PRIVATE mwbench_runner mwbench_report mwbench_registry GTest::gmock_main)
# They build three times as fast, and still run in a second.
target_compile_options(unit_tests PRIVATE -O0)
set_source_files_properties(unit/stored_results_test.cpp PROPERTIES
                            COMPILE_DEFINITIONS MWBENCH_STORED="${CMAKE_CURRENT_SOURCE_DIR}/stored")

foreach(preloaded slow_send drifting_clock)
  add_library(${preloaded} MODULE tools/${preloaded}.cpp)
  target_link_libraries(${preloaded} PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(${preloaded} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()

add_library(call_counter MODULE tools/call_counter.cpp)
set_target_properties(call_counter PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Always compiled, so that it cannot fall behind; scripts/soak links it with libFuzzer.
add_library(fuzz_entry OBJECT fuzz/fuzz_parsers.cpp)
target_link_libraries(fuzz_entry PUBLIC mwbench_host mwbench_report mwbench_registry)
if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
  add_executable(fuzz_parsers)
  target_link_libraries(fuzz_parsers PRIVATE fuzz_entry -fsanitize=fuzzer)
endif()
