// Compiled once for each SIMD target; tools/cmake/dispatch.cmake then hides every symbol but this
// table. Nothing here may run at start-up, before the processor is known.
#include "kernels.hpp"

extern "C" constinit hardwire::tools::simd_kernels const HARDWIRE_KERNELS =
    hardwire::tools::own_kernels;
