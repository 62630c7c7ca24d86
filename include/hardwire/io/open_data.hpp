#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/arff.hpp>
#include <hardwire/io/array_data.hpp>
#include <hardwire/io/array_data_choice.hpp>
#include <hardwire/io/array_data_numpy.hpp>
#include <hardwire/io/csv_targets.hpp>
#include <hardwire/io/hdf5.hpp>
#include <hardwire/io/idx.hpp>
#include <hardwire/io/input_file.hpp>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>
#include <vector>

// Tells a data file's format by its first bytes.
namespace hardwire::io::detail {

struct open_params {
  idx_split split = idx_split::test;
  bool has_classes = true;    ///< Otherwise an array of labels holds a regression's targets.
  bool needs_labels = false;  ///< They are wanted, and no option says which column they are.
  bool reads_labels = true;   ///< Otherwise an array of them need not be readable.
};

/// Parts FILE:X,y into the file and the names of arrays, unless a file has that very name.
inline std::pair<std::filesystem::path, std::vector<std::string>> split_array_names(
    std::filesystem::path const& path) {
  std::string const text = path.string();
  std::size_t const colon = text.rfind(':');
  if (std::error_code code; colon == text.npos || std::filesystem::exists(path, code) ||
                            !std::filesystem::is_regular_file(text.substr(0, colon), code))
    return {path, {}};
  return {text.substr(0, colon), split_at_commas(text.substr(colon + 1))};
}

/// Every file that reading `given` may read, for either split. A pipe is left unread.
inline std::vector<std::filesystem::path> files_of_data(std::filesystem::path const& given) {
  std::filesystem::path const path = split_array_names(given).first;
  std::vector files{path};
  std::error_code code;
  if (std::filesystem::is_directory(path, code)) {
    for (auto const& entry : std::filesystem::directory_iterator(path, code))
      if (std::string const name = folded(entry.path().filename().string());
          name.ends_with("ubyte") || name.ends_with("ubyte.gz"))
        files.push_back(entry.path());
  } else if (std::filesystem::is_regular_file(path, code)) {
    input_file file(path);
    if (auto const labels = is_idx(file)                               ? labels_beside(path)
                            : file.peek(npy_magic.size()) == npy_magic ? npy_labels_beside(path)
                                                                       : std::nullopt)
      files.push_back(*labels);
  }
  return files;
}

/// CSV and idx files come as they are, and the other formats with a `table()`.
inline input_file open_data(std::filesystem::path const& given, open_params const& params) {
  auto const [path, listed] = split_array_names(given);
  input_file file(data_file(path, params.split));
  std::string const name = file.name();
  bool const is_zip = file.peek(4) == "PK\3\4" || file.peek(4) == "PK\5\6";
  std::vector<stored_array> arrays;
  array_choice choice;
  if (is_zip || is_hdf5(file)) {
    if (std::error_code code; !std::filesystem::is_regular_file(path, code))
      throw error(name + ": .npz and HDF5 data cannot come through a pipe; name the file");
    arrays = is_zip ? open_npz_arrays(path) : open_hdf5_arrays(path);
    array_chooser const chooser(name, arrays);
    choice = listed.empty() ? chooser.by_custom(params.split, params.needs_labels)
                            : chooser.by_list(listed);
    choice.has_order = is_zip || !listed.empty() || choice.features.size() == 1;
  } else if (!listed.empty()) {
    throw error(name + ": only .npz and HDF5 files have arrays to name after a colon");
  } else if (file.peek(npy_magic.size()) == npy_magic) {
    arrays.push_back(open_npy_file("", std::move(file)));
    if (auto const labels = npy_labels_beside(path))
      arrays.push_back(open_npy_file(labels->filename().string(), input_file(*labels)));
    choice = {{arrays.data()}, arrays.size() > 1 ? &arrays[1] : nullptr};
  } else if (is_arff(file)) {
    return {name, std::make_unique<arff_source>(std::move(file))};
  } else {
    return file;
  }
  if (!params.reads_labels && choice.labels != nullptr && !choice.labels->refusal.empty())
    choice.labels = nullptr;
  if (stored_array const& first = *choice.features[0];
      params.needs_labels && choice.labels == nullptr && first.shape.size() > 2 &&
      first.refusal.empty())
    throw error(name +
                ": the images have no labels; save them as X and y in one file, or as "
                "X.npy beside y.npy");
  auto table = std::make_unique<array_source>(name, choice, params.has_classes);
  if (params.needs_labels && !table->has_order && std::ranges::none_of(table->names, is_label_name))
    throw error(name + ": HDF5 datasets have no order, so name the labels' with --label");
  return {name, std::move(table)};
}

}  // namespace hardwire::io::detail
