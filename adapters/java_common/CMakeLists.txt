# Finds Java at run time, for the jms adapter and for proton's Broker-J.
add_library(java_common STATIC java.cpp)
target_link_libraries(java_common PUBLIC mwbench_sdk)
target_include_directories(java_common INTERFACE ${PROJECT_SOURCE_DIR}/adapters)
