pkg_check_modules(libzmq IMPORTED_TARGET GLOBAL libzmq)
find_path(CPPZMQ_INCLUDE_DIR zmq.hpp)
if(NOT (libzmq_FOUND AND CPPZMQ_INCLUDE_DIR))
  mwbench_adapter_absent(zeromq "libzmq3-dev cppzmq-dev")
  return()
endif()

# The minimal loop makes its sockets through this too, so that its settings are the adapter's.
add_library(zeromq_sockets STATIC sockets.cpp)
target_include_directories(zeromq_sockets SYSTEM PUBLIC ${CPPZMQ_INCLUDE_DIR})
target_link_libraries(zeromq_sockets PUBLIC mwbench_sdk PkgConfig::libzmq)

mwbench_adapter(zeromq SOURCES zeromq.cpp LIBRARIES zeromq_sockets)
