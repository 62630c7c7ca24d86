#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

#include <cstdlib>
#include <iostream>
#include <string_view>

int main(int argc, char** argv) {
  constexpr int skipped = 77;
  if (argc > 1 && std::string_view(argv[1]) == "[data]" &&
      std::getenv("HARDWIRE_DATA_DIR") == nullptr) {
    std::cout << "skipped: HARDWIRE_DATA_DIR is not set\n";
    return skipped;
  }
  // Property tests draw the same cases on every run, unless the caller asks for others.
  setenv("RC_PARAMS", "seed=1", /*overwrite=*/0);
  return Catch::Session().run(argc, argv);
}
