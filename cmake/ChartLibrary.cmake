# mwbench_embed_chart_library(TARGET) builds Apache ECharts and its licence notices into TARGET.
# Debian has no package of it, so it comes from the user's npm registry, once for each build folder.

set(MWBENCH_ECHARTS_ARCHIVE "" CACHE FILEPATH "npm's archive of ECharts, to build without a network")

# Where npm would look, for machines that do not have it.
function(mwbench_npm_registry result)
  set(registry https://registry.npmjs.org)
  foreach(settings /etc/npmrc "$ENV{HOME}/.npmrc")
    if(EXISTS "${settings}")
      file(STRINGS "${settings}" lines REGEX "^ *registry *=")
      if(lines MATCHES "= *\"?([^\" ;]+)\"? *$")
        set(registry ${CMAKE_MATCH_1})
      endif()
    endif()
  endforeach()
  foreach(variable NPM_CONFIG_REGISTRY npm_config_registry)
    if(NOT "$ENV{${variable}}" STREQUAL "")
      set(registry $ENV{${variable}})
    endif()
  endforeach()
  string(REGEX REPLACE "/+$" "" registry ${registry})
  set(${result} ${registry} PARENT_SCOPE)
endfunction()

# npm is preferred, since it also knows the user's proxy, certificates and login.
function(mwbench_fetch_from_npm package version folder error)
  find_program(npm_program npm NO_CACHE)
  if(npm_program)
    execute_process(COMMAND ${npm_program} pack ${package}@${version} --loglevel=error
                    WORKING_DIRECTORY ${folder} OUTPUT_QUIET ERROR_VARIABLE outcome)
  else()
    mwbench_npm_registry(registry)
    file(DOWNLOAD ${registry}/${package}/-/${package}-${version}.tgz ${folder}/${package}-${version}.tgz
         TLS_VERIFY ON INACTIVITY_TIMEOUT 60 STATUS outcome)
  endif()
  set(${error} "${outcome}" PARENT_SCOPE)
endfunction()

function(mwbench_embed_chart_library target)
  # tests/web/package.json names the same version, for its types.
  set(version 6.1.0)
  set(sha256 681aff88cc1038c3fa941a3a53d1b177a52250b05335efc607d6105ae13be481)
  set(folder ${PROJECT_BINARY_DIR}/echarts-${version})
  set(files dist/echarts.min.js NOTICE LICENSE licenses/LICENSE-d3)
  list(TRANSFORM files PREPEND package/)

  if(NOT EXISTS ${folder}/checked)
    file(MAKE_DIRECTORY ${folder})
    set(archive ${MWBENCH_ECHARTS_ARCHIVE})
    if(NOT archive)
      message(STATUS "Fetching ECharts ${version} from the npm registry")
      mwbench_fetch_from_npm(echarts ${version} ${folder} error)
      set(archive ${folder}/echarts-${version}.tgz)
    endif()
    if(EXISTS ${archive})
      file(SHA256 ${archive} found)
    endif()
    if(NOT found STREQUAL sha256)
      message(FATAL_ERROR "${archive} is missing or lacks the SHA-256 ${sha256}. ${error}\n"
                          "Without a network, run `npm pack echarts@${version}` elsewhere and pass "
                          "-DMWBENCH_ECHARTS_ARCHIVE=FILE.")
    endif()
    file(ARCHIVE_EXTRACT INPUT ${archive} DESTINATION ${folder} PATTERNS ${files})
    file(REMOVE ${folder}/echarts-${version}.tgz)
    file(TOUCH ${folder}/checked)
  endif()
  list(TRANSFORM files PREPEND ${folder}/)
  mwbench_embed(${target} embedded_chart_library ${folder}/package ${files})
endfunction()
