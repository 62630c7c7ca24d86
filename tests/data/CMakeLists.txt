hardwire_add_tests()
