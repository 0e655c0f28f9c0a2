# Debian 12's Proton has no CMake package, and its pkg-config file needs two that are missing.
find_path(PROTON_INCLUDE_DIR proton/io/connection_driver.hpp)
find_library(PROTON_LIBRARY qpid-proton-cpp)
# For rabbitmq_queue.hpp, which uses the rabbitmq adapter's client.
pkg_check_modules(proton_librabbitmq QUIET librabbitmq>=0.11)
if(NOT (PROTON_INCLUDE_DIR AND PROTON_LIBRARY AND proton_librabbitmq_FOUND AND TARGET broker_common))
  mwbench_adapter_absent(proton "libqpid-proton-cpp12-dev librabbitmq-dev libssl-dev")
  return()
endif()

mwbench_adapter(proton SOURCES proton.cpp driven_connection.cpp hub.cpp broker_j.cpp
                LIBRARIES ${PROTON_LIBRARY} java_common rabbitmq_client rabbitmq_server)
target_include_directories(adapter_proton SYSTEM PRIVATE ${PROTON_INCLUDE_DIR})
