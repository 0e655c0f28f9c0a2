find_package(CycloneDDS 0.10 QUIET)
find_program(MWBENCH_IDLC idlc)
if(NOT CycloneDDS_FOUND OR NOT (TARGET CycloneDDS::idlc OR MWBENCH_IDLC))
  mwbench_adapter_absent(cyclonedds "cyclonedds-dev cyclonedds-tools")
  return()
endif()

idlc_generate(TARGET cyclonedds_sample FILES sample.idl)

# The minimal benchmark makes its participant with this too.
add_library(cyclonedds_participant STATIC configuration.cpp participant.cpp)
target_link_libraries(cyclonedds_participant PUBLIC mwbench_sdk CycloneDDS::ddsc PRIVATE cyclonedds_sample)
target_include_directories(cyclonedds_participant SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR})

mwbench_adapter(cyclonedds SOURCES cyclonedds.cpp LIBRARIES cyclonedds_participant)
