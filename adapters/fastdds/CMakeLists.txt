# Version 3 renamed the package and its target. Naming both in one search lets CMAKE_PREFIX_PATH win
# over the system, whichever generation each holds.
find_package(FastDDS QUIET NAMES fastdds fastrtps)
if(NOT FastDDS_FOUND OR FastDDS_VERSION VERSION_LESS 2.5)
  mwbench_adapter_absent(fastdds libfastrtps-dev)
  return()
endif()
message(STATUS "Found Fast-DDS ${FastDDS_VERSION}: ${FastDDS_DIR}")
# The package of 2.14 names this target in expressions that are evaluated where it is linked.
set_target_properties(fastcdr PROPERTIES IMPORTED_GLOBAL TRUE)

# The minimal benchmark makes its participant with this too.
add_library(fastdds_participant STATIC participant.cpp settings.cpp shm_files.cpp)
target_link_libraries(fastdds_participant PUBLIC shm_common $<IF:$<TARGET_EXISTS:fastdds>,fastdds,fastrtps>)
target_compile_definitions(fastdds_participant PUBLIC MWBENCH_FASTDDS_MAJOR=${FastDDS_VERSION_MAJOR}
                                                      MWBENCH_FASTDDS_VERSION="${FastDDS_VERSION}")

mwbench_adapter(fastdds SOURCES fastdds.cpp LIBRARIES fastdds_participant)
