mwbench_adapter(tcp SOURCES tcp.cpp)
