#pragma once

namespace tbb {

struct static_partitioner {};

}  // namespace tbb
