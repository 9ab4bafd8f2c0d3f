#pragma once

#include <string>
#include <string_view>

namespace gradex {

/// A file that is written without buffering, so that what was written survives a kill.
class OutputFile {
 public:
  /// Refuses an unwritable path, and an existing file unless `overwrite`.
  OutputFile(std::string path, bool overwrite);
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Refuses an existing file as the constructor would, for a command that writes several.
  static void require_free(const std::string& path, bool overwrite);

  void write(std::string_view text);

 private:
  std::string path_;
  int descriptor_ = -1;
};

void write_standard_output(std::string_view text);

}  // namespace gradex
