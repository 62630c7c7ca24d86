#pragma once

#include <tbb/partitioner.h>
#include <tbb/task_arena.h>

#include <cstddef>
#include <functional>
#include <set>
#include <source_location>
#include <string>
#include <thread>
#include <vector>

namespace tbb {
namespace stand_in {

/// The files whose loops have run on several threads.
inline std::set<std::string> threaded_files;
inline thread_local bool is_nested = false;

}  // namespace stand_in

/// Neighbouring iterations go to different threads.
inline void parallel_for(std::size_t first, std::size_t end, std::size_t step,
                         std::function<void(std::size_t)> const& body,
                         std::source_location caller = std::source_location::current()) {
  int const threads = stand_in::threads;
  if (stand_in::is_nested || threads == 1 || first + step >= end) {
    for (std::size_t i = first; i < end; i += step) body(i);
    return;
  }
  stand_in::threaded_files.insert(caller.file_name());
  std::vector<std::jthread> workers;
  workers.reserve(static_cast<std::size_t>(threads));
  for (int slot = 0; slot < threads; ++slot)
    workers.emplace_back([&, slot] {
      stand_in::slot = slot;
      stand_in::threads = threads;
      stand_in::is_nested = true;
      for (std::size_t i = first + step * static_cast<std::size_t>(slot); i < end;
           i += step * static_cast<std::size_t>(threads))
        body(i);
    });
}

inline void parallel_for(std::size_t first, std::size_t end,
                         std::function<void(std::size_t)> const& body, static_partitioner = {},
                         std::source_location caller = std::source_location::current()) {
  parallel_for(first, end, 1, body, caller);
}

}  // namespace tbb
