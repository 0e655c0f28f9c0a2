# What the clients and the recipes of brokers have in common.
pkg_check_modules(openssl IMPORTED_TARGET GLOBAL openssl)
if(openssl_FOUND)
  add_library(broker_common STATIC diagnosis.cpp recipe.cpp tls.cpp turns.cpp)
  target_link_libraries(broker_common PUBLIC mwbench_sdk PkgConfig::openssl)
  target_include_directories(broker_common INTERFACE ${PROJECT_SOURCE_DIR}/adapters)
endif()
