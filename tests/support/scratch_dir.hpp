#pragma once

#include <string>
#include <string_view>

namespace gradex::test {

/// A temporary folder that is removed with its contents.
class ScratchDir {
 public:
  ScratchDir();
  ScratchDir(const ScratchDir&) = delete;
  ScratchDir& operator=(const ScratchDir&) = delete;
  ~ScratchDir();

  std::string path(std::string_view name) const;

  /// Returns the file's path.
  std::string write(std::string_view name, std::string_view contents) const;

 private:
  std::string root_;
};

/// Empty for a missing file.
std::string contents_of(const std::string& path);

}  // namespace gradex::test
