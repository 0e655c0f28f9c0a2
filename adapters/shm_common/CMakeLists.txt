# For the fastdds and zenoh adapters.
add_library(shm_common STATIC dev_shm.cpp)
target_link_libraries(shm_common PUBLIC mwbench_sdk)
target_include_directories(shm_common INTERFACE ${PROJECT_SOURCE_DIR}/adapters)
