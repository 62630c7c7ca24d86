#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/model/saved_model.hpp>

#include <fmt/core.h>

#include <cstddef>
#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

namespace hardwire::train {

/// Training's state between two epochs, as plain arrays for the caller to keep.
using checkpoint = std::map<std::string, named_array>;

namespace detail {

template <class T>
named_array flat_array(std::vector<T> values) {
  std::size_t const size = values.size();
  return {{size}, std::move(values)};
}

/// Overwrites `values` with a saved array of the same type and size.
template <class T>
void restore(checkpoint const& saved, std::string const& name, std::vector<T>& values) {
  auto const found = saved.find(name);
  auto const* const array =
      found == saved.end() ? nullptr : std::get_if<std::vector<T>>(&found->second.values);
  if (array == nullptr || array->size() != values.size())
    throw error(fmt::format("the checkpoint's \"{}\" is missing or not this model's", name));
  values = *array;
}

}  // namespace detail
}  // namespace hardwire::train
