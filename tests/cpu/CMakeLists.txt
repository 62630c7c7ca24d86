find_package(Threads REQUIRED)
hardwire_add_tests(LIBRARIES Threads::Threads)
