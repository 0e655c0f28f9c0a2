# mwbench_adapter(NAME SOURCES ... [LIBRARIES ...]) builds adapters/NAME as target adapter_NAME and
# enters it in the registry.
function(mwbench_adapter name)
  cmake_parse_arguments(ARG "" "" "SOURCES;LIBRARIES" ${ARGN})
  add_library(adapter_${name} STATIC ${ARG_SOURCES})
  target_link_libraries(adapter_${name} PRIVATE mwbench_sdk ${ARG_LIBRARIES})
  set_property(GLOBAL APPEND PROPERTY MWBENCH_ADAPTERS ${name})
endfunction()

# mwbench_adapter_absent(NAME PACKAGES) leaves an adapter out; `mwbench list` then names PACKAGES.
function(mwbench_adapter_absent name packages)
  if(MWBENCH_TESTS)
    message(FATAL_ERROR "The tests need the ${name} adapter: install ${packages}")
  endif()
  message(NOTICE "Leaving out ${name}: install ${packages} to get it")
  set_property(GLOBAL APPEND_STRING PROPERTY MWBENCH_ABSENT "{\"${name}\", \"${packages}\"}, ")
endfunction()
