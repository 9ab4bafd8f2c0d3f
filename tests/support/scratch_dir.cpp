#include "support/scratch_dir.hpp"

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace gradex::test {

ScratchDir::ScratchDir() : root_{std::filesystem::temp_directory_path() / "gradex-test-XXXXXX"} {
  if (mkdtemp(root_.data()) == nullptr) throw std::runtime_error{"cannot create " + root_};
}

ScratchDir::~ScratchDir() {
  std::error_code ignored;
  std::filesystem::remove_all(root_, ignored);
}

std::string ScratchDir::path(std::string_view name) const {
  return root_ + "/" + std::string{name};
}

std::string ScratchDir::write(std::string_view name, std::string_view contents) const {
  std::ofstream{path(name), std::ios::binary} << contents;
  return path(name);
}

std::string contents_of(const std::string& path) {
  std::ostringstream contents;
  contents << std::ifstream{path, std::ios::binary}.rdbuf();
  return contents.str();
}

}  // namespace gradex::test
