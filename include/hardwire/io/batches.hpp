#pragma once

#include <hardwire/data/dataset.hpp>

#include <algorithm>
#include <cstddef>
#include <functional>

// How a reader hands over a file's rows without holding them all.
namespace hardwire::io::detail {

/// Takes the next rows of a file: `values`, and `labels` or `targets` if it has them. Labels index
/// the batch's own `class_names`, in any numbering. The reader may reuse the batch afterwards.
using batch_sink = std::function<void(dataset const&)>;

/// Enough rows to fill the engine's vectors, and few enough to stay in the cache.
inline std::size_t batch_rows(std::size_t columns) {
  return std::clamp<std::size_t>((1 << 20) / std::max<std::size_t>(columns, 1), 1, 4096);
}

}  // namespace hardwire::io::detail
