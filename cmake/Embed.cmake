# mwbench_embed(TARGET FUNCTION BASE FILE...) builds files into TARGET. FUNCTION, declared in
# src/system/embedded.hpp, returns their contents by path relative to BASE.
function(mwbench_embed target function base)
  set(EMBED_ENTRIES "")
  foreach(file IN LISTS ARGN)
    file(READ ${file} content)
    file(RELATIVE_PATH name ${base} ${file})
    string(APPEND EMBED_ENTRIES "{\"${name}\", R\"mwbench_file(${content})mwbench_file\"},\n")
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
  endforeach()
  set(EMBED_FUNCTION ${function})
  configure_file(${PROJECT_SOURCE_DIR}/cmake/embedded.cpp.in ${function}.cpp @ONLY)
  target_sources(${target} PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
endfunction()
