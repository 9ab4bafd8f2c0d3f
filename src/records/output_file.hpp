#pragma once

#include <sys/types.h>

#include <string>
#include <string_view>

namespace gradex::records {

/// A file that a command writes. Text goes to a temporary file in the same folder, which takes the
/// file's name only in publish() or close(), so an earlier failure leaves the old file as it was.
/// Devices, pipes and a file that is kept are written directly. Nothing is buffered.
class OutputFile {
 public:
  enum class Existing { refuse, replace, keep };

  /// Refuses an unwritable path, and a file that another run is writing.
  OutputFile(std::string path, Existing existing);
  OutputFile(std::string path, bool overwrite)
      : OutputFile{std::move(path), overwrite ? Existing::replace : Existing::refuse} {}
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  /// Drops whatever was not published.
  ~OutputFile();

  /// Refuses an existing file as the constructor would, for a command that writes several.
  static void require_free(const std::string& path, bool overwrite);

  /// Writes a whole document and closes the file.
  void write(std::string_view text);

  /// Adds all of `text` to the file, or none of it.
  void append(std::string_view text);
  /// Gives the file its name. What is appended afterwards survives a kill.
  void publish();
  /// Makes sure that all text is stored, and gives the file its name.
  void close();

  bool is_published() const { return published_; }
  /// Whether publishing would take the place of an old file.
  bool replaces_a_file() const { return old_file_ >= 0; }

  /// Truncates a kept file to its first `count` lines. Later text is appended after them.
  void keep_lines(int count);

 private:
  int open_locked(int access) const;
  void open_temporary();
  void rename_temporary();
  void release();
  [[noreturn]] void fail_to_write();

  std::string path_;
  std::string target_;  ///< Where the path leads through symbolic links; empty for a device.
  std::string temporary_;
  bool overwrite_;
  bool published_ = false;
  int descriptor_ = -1;
  int old_file_ = -1;  ///< Held for its lock and its permissions.
  off_t length_ = 0;
};

/// Call first in main(). Keeps files from taking the descriptor of a closed standard stream, turns
/// the file size limit into a write error, and makes a fatal signal remove temporary files.
void protect_output_files();

void write_standard_output(std::string_view text);

}  // namespace gradex::records
