add_subdirectory(faults)
