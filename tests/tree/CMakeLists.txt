# Tree tensor networks in floating point: training, quantising and making them smaller.
hardwire_add_tests(DATA LIBRARIES hardwire::train hardwire::analysis hardwire::io)
