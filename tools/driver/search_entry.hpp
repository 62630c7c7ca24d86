#pragma once

#include <hardwire/model/grid.hpp>

#include <string_view>
#include <vector>

namespace hardwire::tools {

int search_main(std::string_view name, std::vector<candidate> grid, int argc, char** argv);

}  // namespace hardwire::tools
