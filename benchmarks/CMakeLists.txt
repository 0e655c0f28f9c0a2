add_custom_target(benchmark_tools DEPENDS private-broker)

# Each minimal/NAME.cpp is a bare round-trip loop on the library of adapter NAME.
file(GLOB loops CONFIGURE_DEPENDS minimal/*.cpp)
foreach(source IN LISTS loops)
  get_filename_component(name ${source} NAME_WE)
  if(NOT TARGET adapter_${name})
    continue()
  endif()
  add_executable(minimal_${name} ${source})
  add_dependencies(benchmark_tools minimal_${name})
  target_link_libraries(minimal_${name} PRIVATE mwbench_sdk $<TARGET_PROPERTY:adapter_${name},LINK_LIBRARIES>)
  target_include_directories(minimal_${name} PRIVATE ${PROJECT_SOURCE_DIR}/adapters
                             $<TARGET_PROPERTY:adapter_${name},INCLUDE_DIRECTORIES>)
endforeach()
