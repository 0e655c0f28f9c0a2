mwbench_adapter(seqpacket SOURCES seqpacket.cpp)
