hardwire_add_tests(LIBRARIES hardwire::emd)
