#pragma once

#include <tbb/parallel_for.h>

#include <functional>
#include <source_location>
#include <thread>
#include <utility>
#include <vector>

namespace tbb {

/// Nothing is ever cancelled here.
struct task_group_context {
  enum kind { isolated };
  explicit task_group_context(kind /*relation*/) {}
};

/// A thread for each task. Within a parallel loop none is free, so tasks are left to `wait`.
class task_group {
 public:
  task_group() = default;
  explicit task_group(task_group_context& /*context*/) {}

  void run_and_wait(std::function<void()> const& task) {
    task();
    wait();
  }

  void run(std::function<void()> task,
           std::source_location caller = std::source_location::current()) {
    if (stand_in::is_nested) {
      left_.push_back(std::move(task));
      return;
    }
    stand_in::threaded_files.insert(caller.file_name());
    workers_.emplace_back(std::move(task));
  }

  void wait() {
    for (auto const& task : std::exchange(left_, {})) task();
    workers_.clear();
  }

 private:
  std::vector<std::function<void()>> left_;
  std::vector<std::jthread> workers_;
};

}  // namespace tbb
