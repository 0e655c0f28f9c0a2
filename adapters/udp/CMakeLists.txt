mwbench_adapter(udp SOURCES udp.cpp)
