#pragma once

#include <string>
#include <string_view>

namespace gradex {

/// A file that is written without buffering, so that what was written survives a kill.
class OutputFile {
 public:
  enum class Existing { refuse, replace, keep };

  /// Refuses an unwritable path, and a file that another run is writing.
  OutputFile(std::string path, Existing existing);
  OutputFile(std::string path, bool overwrite)
      : OutputFile{std::move(path), overwrite ? Existing::replace : Existing::refuse} {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  /// Refuses an existing file as the constructor would, for a command that writes several.
  static void require_free(const std::string& path, bool overwrite);

  void write(std::string_view text);
  /// Drops all but the first lines of a file that was kept, and goes on after them.
  void keep_lines(int count);

 private:
  std::string path_;
  int descriptor_ = -1;
};

void write_standard_output(std::string_view text);

}  // namespace gradex
