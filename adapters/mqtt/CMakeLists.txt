# Paho's CMake package stops the whole configuration when its C library is missing.
find_path(PAHO_INCLUDE_DIR mqtt/async_client.h)
find_path(PAHO_C_INCLUDE_DIR MQTTAsync.h)
find_library(PAHO_LIBRARY paho-mqttpp3)
find_library(PAHO_C_LIBRARY paho-mqtt3as)
if(NOT (PAHO_INCLUDE_DIR AND PAHO_C_INCLUDE_DIR AND PAHO_LIBRARY AND PAHO_C_LIBRARY AND TARGET broker_common))
  mwbench_adapter_absent(mqtt "libpaho-mqttpp-dev libpaho-mqtt-dev libssl-dev")
  return()
endif()

# The minimal loop connects through this too, so that its settings are the adapter's.
add_library(mqtt_client STATIC client.cpp)
target_include_directories(mqtt_client SYSTEM PUBLIC ${PAHO_INCLUDE_DIR} ${PAHO_C_INCLUDE_DIR})
target_link_libraries(mqtt_client PUBLIC broker_common ${PAHO_LIBRARY} ${PAHO_C_LIBRARY})

mwbench_adapter(mqtt SOURCES mosquitto.cpp mqtt.cpp LIBRARIES mqtt_client)
