# One library a folder. Each uses only those declared before it.
function(mwbench_stage name folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_library(mwbench_${name} STATIC ${sources})
  target_include_directories(mwbench_${name} PUBLIC ${PROJECT_SOURCE_DIR}/include)
  target_link_libraries(mwbench_${name} PUBLIC ${ARGN})
endfunction()

# Adapters see include/mwbench only.
mwbench_stage(sdk adapter fmt::fmt Threads::Threads PkgConfig::uriparser)
target_include_directories(mwbench_sdk PRIVATE .)

mwbench_stage(system system mwbench_sdk)
target_include_directories(mwbench_system PUBLIC .)

mwbench_stage(scenario scenario mwbench_system nlohmann_json::nlohmann_json)
mwbench_stage(runner runner mwbench_scenario)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(mwbench ${cli_sources})
target_link_libraries(mwbench PRIVATE mwbench_runner mwbench_registry)
