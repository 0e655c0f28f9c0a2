mwbench_adapter(shm SOURCES shm.cpp)
