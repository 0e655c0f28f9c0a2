pkg_check_modules(librabbitmq IMPORTED_TARGET GLOBAL librabbitmq>=0.11)
if(NOT (librabbitmq_FOUND AND TARGET broker_common))
  mwbench_adapter_absent(rabbitmq "librabbitmq-dev libssl-dev")
  return()
endif()

# The proton adapter starts this broker too.
add_library(rabbitmq_server STATIC server.cpp)
target_link_libraries(rabbitmq_server PUBLIC broker_common)

# The minimal loop connects through this too, so that its settings are the adapter's.
add_library(rabbitmq_client STATIC connection.cpp)
target_link_libraries(rabbitmq_client PUBLIC broker_common PkgConfig::librabbitmq)

mwbench_adapter(rabbitmq SOURCES channel.cpp publisher.cpp rabbitmq.cpp subscriber.cpp
                LIBRARIES rabbitmq_client rabbitmq_server)
