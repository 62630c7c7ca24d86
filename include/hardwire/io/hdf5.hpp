#pragma once

#include <hardwire/circuit/error.hpp>
#include <hardwire/io/array_data_cells.hpp>
#include <hardwire/io/input_file.hpp>
#include <hardwire/io/npz.hpp>

#include <fmt/format.h>
#ifdef HARDWIRE_HAS_HDF5
#include <hdf5.h>
#endif

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

// The datasets of an HDF5 file, read some rows at a time.
namespace hardwire::io::detail {

/// The signature may follow a block of the writer's own.
inline bool is_hdf5(input_file& file) {
  std::string_view const start = file.peek(4096 + 8);
  for (std::size_t at = 0; at < start.size(); at = std::max<std::size_t>(2 * at, 512))
    if (start.substr(at).starts_with("\x89HDF\r\n\x1a\n")) return true;
  return false;
}

#ifdef HARDWIRE_HAS_HDF5

/// Passes a call's result on, or throws the library's innermost account of its failure.
inline hid_t hdf5_checked(hid_t result) {
  if (result >= 0) return result;
  std::array<char, 200> cause{};
  auto const note = [](unsigned, H5E_error2_t const* entry, void* text) -> herr_t {
    if (entry->desc != nullptr) std::string_view(entry->desc).copy(static_cast<char*>(text), 199);
    return 1;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, cause.data());
  std::string text = cause.data();
  std::ranges::replace_if(text, is_control, ' ');
  throw error(fmt::format("HDF5 cannot read it, so it may be truncated or corrupt ({})", text));
}

class hdf5_id {
 public:
  explicit hdf5_id(hid_t id) : id_(hdf5_checked(id)) {}
  hdf5_id(hdf5_id const& other) : id_(other.id_) { H5Iinc_ref(id_); }
  hdf5_id& operator=(hdf5_id const&) = delete;
  ~hdf5_id() { H5Idec_ref(id_); }
  operator hid_t() const { return id_; }

 private:
  hid_t id_;
};

inline std::string hdf5_member_name(hid_t type, unsigned member) {
  std::unique_ptr<char, released_by<H5free_memory>> const name(H5Tget_member_name(type, member));
  return name ? name.get() : "";
}

/// HDF5 trusts a type's bit positions when it converts, and would read past its buffers.
inline void require_sound_number(hid_t type) {
  std::size_t const bits = 8 * H5Tget_size(type);
  std::size_t sign = 0;
  std::array<std::size_t, 2> exponent{};  // Its position and size.
  std::array<std::size_t, 2> mantissa{};
  if (H5Tget_class(type) == H5T_FLOAT)
    hdf5_checked(
        H5Tget_fields(type, &sign, exponent.data(), &exponent[1], mantissa.data(), &mantissa[1]));
  auto const offset = static_cast<std::size_t>(hdf5_checked(H5Tget_offset(type)));
  if (bits > 128 || exponent[1] > 32 ||
      std::max({offset + H5Tget_precision(type), sign + 1, exponent[0] + exponent[1],
                mantissa[0] + mantissa[1]}) > bits)
    throw error("its type is corrupt");
}

/// Adds a field for a stored type, and gives the type that HDF5 is to convert it to.
inline hdf5_id add_hdf5_field(stored_array& array, std::string name, hid_t stored) {
  H5T_class_t const kind = H5Tget_class(stored);
  if (kind != H5T_FLOAT && kind != H5T_INTEGER && kind != H5T_ENUM && kind != H5T_STRING)
    throw error(fmt::format("{} is not numbers or text",
                            name.empty() ? "its type" : "its field " + in_quotes(name)));
  if (kind != H5T_STRING) require_sound_number(stored);
  hid_t const wide = H5Tget_size(stored) <= 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE;
  hdf5_id type(kind == H5T_FLOAT ? H5Tcopy(wide) : H5Tget_native_type(stored, H5T_DIR_ASCEND));
  array_field field{std::move(name), 'f', H5Tget_size(type), array.item_bytes};
  if (kind == H5T_STRING)
    field.kind = H5Tis_variable_str(type) > 0 ? 'p' : 'S';
  else if (field.size > 8 || !std::has_single_bit(field.size))
    throw error("its integers are not of 8, 16, 32 or 64 bits");
  else if (kind != H5T_FLOAT)
    field.kind = H5Tget_sign(type) == H5T_SGN_NONE ? 'u' : 'i';
  for (int m = 0; kind == H5T_ENUM && m < H5Tget_nmembers(type); ++m) {
    std::uint64_t value = 0;
    hdf5_checked(H5Tget_member_value(type, static_cast<unsigned>(m), &value));
    // h5py stores booleans as these two.
    if (auto const word = hdf5_member_name(type, static_cast<unsigned>(m));
        word != "FALSE" && word != "TRUE")
      field.enumerators[value] = word;
  }
  array.item_bytes += field.size;
  array.fields.push_back(std::move(field));
  return type;
}

inline hdf5_id add_hdf5_fields(stored_array& array, hid_t stored) {
  if (H5Tget_class(stored) != H5T_COMPOUND) return add_hdf5_field(array, "", stored);
  if (H5Tget_size(stored) > 1 << 24) throw error("a record is past the limit of 16 MiB");
  hdf5_id record(H5Tcreate(H5T_COMPOUND, 1));
  auto const members = static_cast<unsigned>(hdf5_checked(H5Tget_nmembers(stored)));
  for (unsigned m = 0; m < members; ++m) {
    hdf5_id const member(H5Tget_member_type(stored, m));
    if (H5Tget_member_offset(stored, m) + H5Tget_size(member) > H5Tget_size(stored))
      throw error("its type is corrupt");
    hdf5_id const type = add_hdf5_field(array, hdf5_member_name(stored, m), member);
    array_field const& field = array.fields.back();
    hdf5_checked(H5Tset_size(record, array.item_bytes));
    hdf5_checked(H5Tinsert(record, field.name.c_str(), field.offset, type));
  }
  return record;
}

/// HDF5 makes up whatever was never written, so a tiny file could stand for any number of rows.
inline void require_stored(hid_t dataset, hid_t space, stored_array const& array,
                           std::size_t file_size) {
  hdf5_id const made(H5Dget_create_plist(dataset));
  if (H5Pget_layout(made) == H5D_VIRTUAL || H5Pget_external_count(made) != 0)
    throw error("its values lie in other files, which are not followed; copy them into this one");
  for (int f = 0; f < H5Pget_nfilters(made); ++f)
    if (H5Z_filter_t const filter = H5Pget_filter2(made, static_cast<unsigned>(f), nullptr, nullptr,
                                                   nullptr, 0, nullptr, nullptr);
        H5Zfilter_avail(filter) <= 0)
      throw error("HDF5 here lacks its compression filter; save it with gzip or uncompressed");
  std::size_t const stored = std::min<std::size_t>(H5Dget_storage_size(dataset), file_size);
  double chunks = 1;
  auto chunk_bytes = static_cast<double>(array.item_bytes);
  hsize_t written = stored > 0 ? 1 : 0;
  if (H5Pget_layout(made) == H5D_CHUNKED && stored > 0) {
    std::vector<hsize_t> chunk(array.shape.size());
    hdf5_checked(H5Pget_chunk(made, static_cast<int>(chunk.size()), chunk.data()));
    for (std::size_t axis = 0; axis < chunk.size(); ++axis) {
      auto const size = static_cast<double>(chunk[axis]);
      chunks *= std::ceil(static_cast<double>(array.shape[axis]) / size);
      chunk_bytes *= size;
    }
    hdf5_checked(H5Dget_num_chunks(dataset, space, &written));
  }
  if (array.bytes() > 0 && static_cast<double>(written) < chunks)
    throw error(fmt::format("its shape is ({}), but not all of that was ever written",
                            fmt::join(array.shape, ", ")));
  if (std::max(array.bytes(), chunk_bytes) > static_cast<double>(most_unpacked(stored)))
    throw error(std::string(too_compressed));
}

class hdf5_rows {
 public:
  hdf5_rows(hdf5_id const& file, hdf5_id const& type, stored_array const& array)
      : file_(file),
        type_(type),
        name_(array.name),
        count_(array.shape.begin(), array.shape.end()),
        start_(count_.size()),
        row_bytes_(array.row_bytes()) {}

  std::string_view operator()(std::size_t rows) {
    if (!dataset_) {
      // A chunk that outlasts a batch must stay unpacked, or time would grow with its square.
      hdf5_id const access(H5Pcreate(H5P_DATASET_ACCESS));
      hdf5_checked(H5Pset_chunk_cache(access, 10007, cache_bytes(), 1));
      dataset_ = std::make_shared<hdf5_id>(H5Dopen2(file_, name_.c_str(), access));
    }
    count_[0] = rows;
    hdf5_id const part(H5Dget_space(*dataset_));
    hdf5_checked(
        H5Sselect_hyperslab(part, H5S_SELECT_SET, start_.data(), nullptr, count_.data(), nullptr));
    hdf5_id const space(H5Screate_simple(static_cast<int>(count_.size()), count_.data(), nullptr));
    batch_.reset();
    batch_ = {new std::string(rows * row_bytes_, '\0'), [type = type_, space](std::string* bytes) {
                H5Dvlen_reclaim(type, space, H5P_DEFAULT, bytes->data());
                delete bytes;
              }};
    hdf5_checked(H5Dread(*dataset_, type_, space, part, H5P_DEFAULT, batch_->data()));
    start_[0] += rows;
    return *batch_;
  }

 private:
  /// Twice the chunks that one row crosses.
  std::size_t cache_bytes() const {
    hdf5_id const made(H5Dget_create_plist(hdf5_id(H5Dopen2(file_, name_.c_str(), H5P_DEFAULT))));
    hsize_t rows = 0;
    if (H5Pget_layout(made) == H5D_CHUNKED) hdf5_checked(H5Pget_chunk(made, 1, &rows));
    return 2 * rows * row_bytes_ + (1 << 20);
  }

  hdf5_id file_;
  hdf5_id type_;
  std::string name_;
  std::vector<hsize_t> count_;
  std::vector<hsize_t> start_;
  std::size_t row_bytes_;
  std::shared_ptr<hdf5_id> dataset_;
  std::shared_ptr<std::string> batch_;
};

/// Every dataset that hard links reach, in the order of their names. No other link is followed.
inline std::vector<stored_array> open_hdf5_arrays(std::filesystem::path const& path) try {
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  hdf5_id const file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  std::vector<std::string> names;
  auto const note = [](hid_t, char const* name, H5L_info_t const* link, void* list) -> herr_t {
    auto& found = *static_cast<std::vector<std::string>*>(list);
    if (link->type == H5L_TYPE_HARD) found.emplace_back(name);
    return found.size() > 4096 ? 1 : 0;
  };
  if (hdf5_checked(H5Lvisit(file, H5_INDEX_NAME, H5_ITER_INC, note, &names)) > 0)
    throw error("it is past the limit of 4,096 arrays; save them as one table");
  std::vector<stored_array> arrays;
  for (std::string const& name : names) {
    hdf5_id const object(H5Oopen(file, name.c_str(), H5P_DEFAULT));
    if (H5Iget_type(object) != H5I_DATASET) continue;
    stored_array& array = arrays.emplace_back(stored_array{.name = name});
    try {
      // Asking a virtual dataset for its shape would open its files.
      if (H5Pget_layout(hdf5_id(H5Dget_create_plist(object))) == H5D_VIRTUAL)
        require_stored(object, H5S_ALL, array, 0);
      hdf5_id const space(H5Dget_space(object));
      std::array<hsize_t, H5S_MAX_RANK> sizes{};
      hid_t const rank = hdf5_checked(H5Sget_simple_extent_dims(space, sizes.data(), nullptr));
      array.shape.assign(sizes.begin(), sizes.begin() + rank);
      hdf5_id const type = add_hdf5_fields(array, hdf5_id(H5Dget_type(object)));
      require_stored(object, space, array, std::filesystem::file_size(path));
      array.read = hdf5_rows(file, type, array);
    } catch (error const& e) {
      array.refusal = e.what();
    }
  }
  if (arrays.empty()) throw error("it holds no datasets; links to other files are not followed");
  return arrays;
} catch (error const& e) {
  throw error(fmt::format("{}: {}", path.string(), e.what()));
}

#else

inline std::vector<stored_array> open_hdf5_arrays(std::filesystem::path const& path) {
  throw error(path.string() +
              ": this is an HDF5 file, and hardwire was built without HDF5; install libhdf5-dev "
              "and build again, or save the arrays as .npz");
}

#endif

}  // namespace hardwire::io::detail
