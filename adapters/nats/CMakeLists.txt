# Debian 12's CMake package for cnats names a static library that it does not ship.
pkg_check_modules(libnats IMPORTED_TARGET GLOBAL libnats)
pkg_check_modules(libcrypt IMPORTED_TARGET GLOBAL libcrypt)
if(NOT (libnats_FOUND AND libcrypt_FOUND AND TARGET broker_common))
  mwbench_adapter_absent(nats "libnats-dev libcrypt-dev libssl-dev")
  return()
endif()

# The minimal loop connects through this too, so that its settings are the adapter's.
add_library(nats_connection STATIC connection.cpp)
target_link_libraries(nats_connection PUBLIC broker_common PkgConfig::libnats)

mwbench_adapter(nats SOURCES nats.cpp server.cpp LIBRARIES nats_connection PkgConfig::libcrypt)
