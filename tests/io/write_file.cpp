#include "scratch.hpp"

#include <hardwire/circuit/write_file.hpp>

TEST_CASE(
    "a file is replaced through its link, keeps its permissions and leaves nothing beside it") {
  namespace fs = std::filesystem;
  scratch_folder const folder;
  auto const file = folder.put("new/file", "old");
  auto const private_to_owner = fs::perms::owner_read | fs::perms::owner_write;
  fs::permissions(file, private_to_owner);
  fs::create_symlink(file, folder.path / "link");
  hw::write_file(folder.path / "link", "new");
  CHECK(hw::testing::bytes_of(file) == "new");
  CHECK(fs::status(file).permissions() == private_to_owner);
  CHECK(std::distance(fs::directory_iterator(file.parent_path()), {}) == 1);
}

TEST_CASE("a file that cannot be written is reported with the reason") {
  scratch_folder const folder;
  CHECK_THROWS_WITH(hw::write_file(folder.path, ""), ContainsSubstring("it is a folder"));
  CHECK_THROWS_WITH(hw::write_file(folder.put("file", "") / "below", ""),
                    ContainsSubstring("Not a directory"));
}
