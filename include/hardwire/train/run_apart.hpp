#pragma once

#include <hardwire/cpu/simd.hpp>  // Before oneTBB, so that Highway quiets g++ 12 about the intrinsics.

#include <tbb/task_arena.h>
#include <tbb/task_group.h>

#include <concepts>
#include <type_traits>

namespace hardwire::train::detail {

/// Runs one of several fits that share an arena, and gives its result.
///
/// It is isolated, or a thread that waits inside it could start another fit and stall this one. It
/// has its own context, or another fit's exception would cancel its loops: they would return with
/// their work undone, and it would go on to save what came of that.
template <std::invocable Fit>
std::invoke_result_t<Fit> run_apart(Fit const& fit) {
  std::invoke_result_t<Fit> result;
  tbb::task_group_context own(tbb::task_group_context::isolated);
  tbb::this_task_arena::isolate(
      [&] { tbb::task_group(own).run_and_wait([&] { result = fit(); }); });
  return result;
}

}  // namespace hardwire::train::detail
