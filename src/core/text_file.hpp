#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "core/errors.hpp"

namespace gradex {

struct TextLine {
  int number;             ///< From 1, as an editor counts.
  std::string_view text;  ///< Trimmed. Points into the TextFile.
};

/// A user's file as UTF-8 with '\n' line ends, however it was saved: with a byte-order mark, as
/// UTF-16 or Latin-1, with CRLF or CR, or with the colour codes and no-break spaces of a paste.
class TextFile {
 public:
  /// Reads a file or a pipe. Refuses a missing, binary or larger one.
  static TextFile read(const std::string& path, std::size_t most_bytes);

  /// `name` stands for the file in messages.
  TextFile(std::string name, std::string_view bytes);

  const std::string& name() const { return name_; }
  const std::string& text() const { return text_; }

  /// The lines that are not blank, without the labels that `srun -l` and `mpirun --tag-output` put
  /// before them. Slurm's own messages, shell prompts and Markdown fences are left out.
  std::vector<TextLine> lines() const;

  /// "name:line", for messages.
  std::string place(int line) const { return fmt::format("{}:{}", name_, line); }

 private:
  std::string name_;
  std::string text_;
};

/// The start of `text`, short enough to quote in a message.
std::string excerpt(std::string_view text, std::size_t length = 60);

}  // namespace gradex
