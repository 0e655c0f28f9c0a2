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

mwbench_stage(system system mwbench_sdk nlohmann_json::nlohmann_json)
target_include_directories(mwbench_system PUBLIC .)
target_compile_definitions(mwbench_system PRIVATE MWBENCH_VERSION="${PROJECT_VERSION}")

mwbench_stage(scenario scenario mwbench_system)
file(GLOB_RECURSE scenarios CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/scenarios/*.json)
mwbench_embed(mwbench_scenario embedded_scenarios ${PROJECT_SOURCE_DIR}/scenarios ${scenarios})

mwbench_stage(worker worker mwbench_scenario)
mwbench_stage(analysis analysis mwbench_worker Boost::headers)
mwbench_stage(results results mwbench_analysis)
mwbench_stage(report report mwbench_results)
file(GLOB web_files CONFIGURE_DEPENDS report/web/*.html report/web/*.css report/web/*.js)
mwbench_embed(mwbench_report embedded_web ${CMAKE_CURRENT_SOURCE_DIR}/report/web ${web_files})
mwbench_embed_chart_library(mwbench_report)

mwbench_stage(host host mwbench_results)
mwbench_stage(runner runner mwbench_host)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(mwbench ${cli_sources})
target_link_libraries(mwbench PRIVATE mwbench_runner mwbench_report mwbench_registry CLI11::CLI11 spdlog::spdlog)
