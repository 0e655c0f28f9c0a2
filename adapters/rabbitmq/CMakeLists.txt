# The proton adapter starts this broker too, and needs no librabbitmq for it.
add_library(rabbitmq_server STATIC server.cpp)
target_link_libraries(rabbitmq_server PUBLIC mwbench_sdk)
target_include_directories(rabbitmq_server INTERFACE ${PROJECT_SOURCE_DIR}/adapters)
