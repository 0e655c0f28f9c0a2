# Of Java, only the compiler and jni.h are needed to build: the JVM is loaded at run time.
find_program(JAVAC javac HINTS ENV JAVA_HOME PATH_SUFFIXES bin)
if(JAVAC)
  file(REAL_PATH ${JAVAC} real_javac)
  get_filename_component(jdk ${real_javac}/../.. ABSOLUTE)
endif()
if(NOT JAVAC OR NOT EXISTS ${jdk}/include/jni.h OR NOT TARGET broker_common)
  mwbench_adapter_absent(jms "default-jdk-headless libssl-dev")
  return()
endif()

# The two Java classes are built into the executable, as lists of bytes.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Factories.java Endpoint.java)
execute_process(COMMAND ${JAVAC} --release 11 -Xlint:all -d ${CMAKE_CURRENT_BINARY_DIR}
                        Factories.java Endpoint.java
                WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR} COMMAND_ERROR_IS_FATAL ANY)
foreach(class Factories Endpoint)
  file(READ ${CMAKE_CURRENT_BINARY_DIR}/${class}.class hex HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes ${hex})
  file(CONFIGURE OUTPUT ${class}.inc CONTENT ${bytes})
endforeach()

add_library(jms_client STATIC jvm.cpp endpoint.cpp provider.cpp)
target_link_libraries(jms_client PUBLIC java_common PRIVATE ${CMAKE_DL_LIBS})
target_include_directories(jms_client PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(jms_client SYSTEM PUBLIC ${jdk}/include ${jdk}/include/linux)

mwbench_adapter(jms SOURCES jms.cpp brokers.cpp LIBRARIES jms_client broker_common)
