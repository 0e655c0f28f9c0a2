# An installed copy comes before the one that scripts/fetch-zenoh keeps.
set(data_home $ENV{XDG_DATA_HOME})
if(NOT data_home)
  set(data_home $ENV{HOME}/.local/share)
endif()
find_package(zenohc 1.7 QUIET CONFIG PATHS ${data_home}/mwbench/zenoh)
if(NOT TARGET zenohc::shared)
  # Debian has no package of it, so the tests do without unless told otherwise.
  if(NOT DEFINED ENV{MWBENCH_REQUIRE_ZENOH})
    set(MWBENCH_TESTS OFF)
  endif()
  mwbench_adapter_absent(zenoh "zenoh-c (scripts/fetch-zenoh, or -DCMAKE_PREFIX_PATH=ITS_PREFIX)")
  return()
endif()

# The build uses a copy of Zenoh's own files. Its prefix may be a conda environment, whose libstdc++ and
# other libraries and headers would otherwise be found before the system's.
get_target_property(found_library zenohc::shared LOCATION)
get_target_property(found_headers zenohc::shared INTERFACE_INCLUDE_DIRECTORIES)
file(GLOB headers ${found_headers}/zenoh*.h)
foreach(header IN LISTS headers)
  get_filename_component(name ${header} NAME)
  configure_file(${header} include/${name} COPYONLY)
endforeach()
configure_file(${found_library} lib/libzenohc.so COPYONLY)
set(library ${CMAKE_CURRENT_BINARY_DIR}/lib/libzenohc.so)

# No package manager provides it, so an installation carries it.
include(GNUInstallDirs)
install(FILES ${library} DESTINATION ${CMAKE_INSTALL_LIBDIR}/mwbench)
file(RELATIVE_PATH from_program ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/mwbench)
set_property(TARGET mwbench APPEND PROPERTY INSTALL_RPATH $ORIGIN/${from_program})

# The minimal benchmark opens its session with this too.
add_library(zenoh_peer STATIC peer.cpp settings.cpp)
target_link_libraries(zenoh_peer PUBLIC mwbench_sdk ${library})
target_include_directories(zenoh_peer SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/include)

mwbench_adapter(zenoh SOURCES zenoh.cpp pool.cpp LIBRARIES zenoh_peer shm_common)
