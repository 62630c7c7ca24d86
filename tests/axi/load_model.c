// Loads a model into plain memory that shows the layout given as the argument, and prints the
// result and then that memory. A second core's header is included to show that no name collides.
#include "full_loadable/full_loadable_registers.h"
#include "retrained/other_registers.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  static uint32_t device[other_WEIGHTS_OFFSET / 4 + other_COUNT];
  if (argc != 2) return 2;
  device[other_LAYOUT_OFFSET / 4] = (uint32_t)strtoul(argv[1], NULL, 10);
  printf("%d\n", other_load(device));
  for (size_t i = 0; i < sizeof device / sizeof *device; ++i)
    printf("%lu\n", (unsigned long)device[i]);
  return 0;
}
