find_package(iceoryx_posh 2.0...<2.1 QUIET)
if(iceoryx_posh_FOUND)
  get_target_property(linkage iceoryx_hoofs::iceoryx_platform TYPE)
endif()
# runtime.cpp overrides two functions of this library, which a static one does not allow.
if(NOT linkage STREQUAL SHARED_LIBRARY)
  mwbench_adapter_absent(iceoryx "iceoryx libiceoryx-posh-dev")
  return()
endif()

add_library(roudi_isolation MODULE isolation.cpp)
# Sanitizers' runtimes cannot be preloaded into a program that was built without them.
target_compile_options(roudi_isolation PRIVATE -fno-sanitize=all -U_FORTIFY_SOURCE)
target_link_options(roudi_isolation PRIVATE -fno-sanitize=all)

# The minimal benchmark joins its RouDi with this too.
add_library(iceoryx_runtime STATIC runtime.cpp)
target_link_libraries(iceoryx_runtime PUBLIC mwbench_sdk iceoryx_posh::iceoryx_posh)

mwbench_adapter(iceoryx SOURCES iceoryx.cpp pools.cpp roudi.cpp LIBRARIES iceoryx_runtime)

# roudi.cpp embeds the module, so that the executable needs no file beside it.
set(module ${CMAKE_CURRENT_BINARY_DIR}/libroudi_isolation.so)
add_dependencies(adapter_iceoryx roudi_isolation)
set_source_files_properties(roudi.cpp PROPERTIES COMPILE_DEFINITIONS MWBENCH_ISOLATION="${module}"
                                                 OBJECT_DEPENDS ${module})
