# Debian 12's Proton has no CMake package, and its pkg-config file needs two that are missing.
find_path(PROTON_INCLUDE_DIR proton/io/connection_driver.hpp)
find_library(PROTON_LIBRARY qpid-proton-cpp)
if(NOT PROTON_INCLUDE_DIR OR NOT PROTON_LIBRARY)
  mwbench_adapter_absent(proton libqpid-proton-cpp12-dev)
  return()
endif()

mwbench_adapter(proton SOURCES proton.cpp driven_connection.cpp broker_j.cpp
                LIBRARIES ${PROTON_LIBRARY} java_common rabbitmq_server)
target_include_directories(adapter_proton SYSTEM PRIVATE ${PROTON_INCLUDE_DIR})
