#include "core/text_file.hpp"

#include <iconv.h>
#include <magic.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <utility>

#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

/// The encoding that libmagic finds, by its name in iconv. It tests which encodings the bytes are
/// valid in. The statistical detectors of ICU and uchardet misread short or numeric files.
std::string encoding_of(std::string_view bytes) {
  constexpr std::size_t sample_bytes = MiB;
  constexpr int encoding_only = MAGIC_MIME_ENCODING |
                                (MAGIC_NO_CHECK_BUILTIN & ~MAGIC_NO_CHECK_ENCODING) |
                                MAGIC_NO_CHECK_SOFT;
  const std::string sample = excerpt(bytes, sample_bytes);
  const std::size_t length = sample.size();
  const std::unique_ptr<magic_set, void (*)(magic_t)> magic{magic_open(encoding_only), magic_close};
  // Encodings need no database of file types.
  const bool ready = magic && magic_load(magic.get(), "/dev/null") == 0 &&
                     magic_setparam(magic.get(), MAGIC_PARAM_ENCODING_MAX, &length) == 0;
  const char* const found = ready ? magic_buffer(magic.get(), sample.data(), length) : nullptr;
  if (!found) fail<Error>("libmagic cannot examine the text");
  const std::string_view name = found;
  if (name == "iso-8859-1" || name == "unknown-8bit") return "CP1252";
  return name.starts_with("utf-16") ? found : "UTF-8";
}

/// An invalid sequence becomes U+FFFD, and one that the end of the file cuts short is dropped.
std::string to_utf8(std::string_view bytes, const std::string& encoding) {
  const iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1)
    fail<Error>("this system's iconv cannot read {}", encoding);
  const std::unique_ptr<void, int (*)(iconv_t)> closer{converter, iconv_close};
  const std::size_t code_unit = encoding.starts_with("utf-16") ? 2 : 1;
  std::string text;
  text.reserve(bytes.size() / code_unit);
  std::array<char, 32 * KiB> piece{};
  char* in = const_cast<char*>(bytes.data());
  for (std::size_t left = bytes.size(); left > 0;) {
    char* out = piece.data();
    std::size_t room = piece.size();
    const int error = iconv(converter, &in, &left, &out, &room) == npos ? errno : 0;
    text.append(piece.data(), piece.size() - room);
    if (error == EINVAL) break;
    if (error != EILSEQ) continue;
    text += "\ufffd";
    in += code_unit;
    left -= code_unit;
  }
  return text;
}

/// Line ends, blanks and invisible characters, and what takes their place. None grows. The last is
/// a UTF-8 byte-order mark in a file that is otherwise Windows-1252.
constexpr std::array<std::pair<std::string_view, std::string_view>, 12> plain_forms{
    {{"\r\n", "\n"},
     {"\r", "\n"},
     {"\f", " "},
     {"\v", " "},
     {"\u00a0", " "},
     {"\u202f", " "},
     {"\ufffe", "\ufffd"},
     {"\uffff", "\ufffd"},
     {"\x1a", ""},
     {"\u200b", ""},
     {"\ufeff", ""},
     {"\u00ef\u00bb\u00bf", ""}}};

/// Of an escape sequence such as "\e[1;32m" at the start of `text`. It never takes a line end.
std::size_t colour_code_length(std::string_view text) {
  std::size_t length = 1;
  while (length < text.size() && text[length] != '\r' && text[length] != '\n') {
    const char c = text[length++];
    if (c >= '@' && c != '[') break;
  }
  return length;
}

/// Applies `plain_forms` and drops colour codes. It works in place, since logs can be large.
void make_plain(std::string& text) {
  const auto is_ordinary = [](unsigned char c) { return (c >= ' ' && c < 0x80) || c == '\n'; };
  char* out = text.data();
  for (std::string_view rest = text; !rest.empty();) {
    std::string_view kept{rest.begin(),
                          std::find_if_not(rest.begin() + 1, rest.end(), is_ordinary)};
    std::size_t taken = kept.size();
    const auto* const form =
        std::find_if(plain_forms.begin(), plain_forms.end(),
                     [&](const auto& one) { return rest.starts_with(one.first); });
    if (form != plain_forms.end()) {
      kept = form->second;
      taken = form->first.size();
    } else if (rest.front() == '\x1b') {
      kept = "";
      taken = colour_code_length(rest);
    }
    std::memmove(out, kept.data(), kept.size());
    out += kept.size();
    rest.remove_prefix(taken);
  }
  text.resize(out - text.data());
}

std::string decoded(std::string_view bytes) {
  std::string text = to_utf8(bytes, encoding_of(bytes));
  if (text.find('\0') != npos) {
    fail(
        "this is not a text file; if it is compressed, unpack it first, and if it is UTF-16 "
        "without a byte-order mark, save it as UTF-8");
  }
  make_plain(text);
  return text;
}

/// Drops "12: " or "[1,0]<stdout>:".
std::string_view without_rank_label(std::string_view line) {
  if (line.starts_with('[')) {
    const auto tag = line.find("]<std");
    const auto end = line.find(">:", tag);
    if (tag != npos && end == tag + 8) return trim(line.substr(end + 2));
  }
  const auto colon = line.find_first_not_of("0123456789");
  const bool labelled = colon != 0 && colon != npos && trim(line.substr(colon, 2)) == ":";
  return labelled ? trim(line.substr(colon + 1)) : line;
}

bool is_noise(std::string_view line) {
  constexpr std::array<std::string_view, 6> starts{
      "srun: ", "salloc: ", "sbatch: ", "slurmstepd: ", "$ ", "```"};
  // "user@host:~$ command" or "[user@host dir]# command".
  const auto first_word = line.substr(0, line.find(' '));
  const bool prompt = first_word.find('@') != npos && first_word.find('=') == npos &&
                      (first_word.ends_with('$') || first_word.ends_with('#') ||
                       line.find("]$") != npos || line.find("]#") != npos);
  return prompt || std::any_of(starts.begin(), starts.end(),
                               [&](std::string_view start) { return line.starts_with(start); });
}

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};

}  // namespace

TextFile TextFile::read(const std::string& path, std::size_t most_bytes) {
  const std::unique_ptr<std::FILE, CloseFile> file{std::fopen(path.c_str(), "rb")};
  std::string bytes;
  std::error_code not_regular;
  if (const auto size = std::filesystem::file_size(path, not_regular); size <= most_bytes)
    bytes.reserve(size);
  std::array<char, 64 * KiB> piece{};
  while (file && std::feof(file.get()) == 0 && std::ferror(file.get()) == 0) {
    bytes.append(piece.data(), std::fread(piece.data(), 1, piece.size(), file.get()));
    if (bytes.size() > most_bytes) {
      fail("{}: the file is past the limit of {}; check that it is the right one", path,
           format_size(most_bytes));
    }
  }
  if (!file || std::ferror(file.get()) != 0) {
    fail("cannot read '{}': {}; check the path", path, std::strerror(errno));
  }
  return {path, bytes};
}

TextFile::TextFile(std::string name, std::string_view bytes)
    : name_{std::move(name)}, text_{with_context(name_, [&] { return decoded(bytes); })} {}

std::vector<TextLine> TextFile::lines() const {
  std::vector<TextLine> lines;
  std::string_view rest = text_;
  for (int number = 1; !rest.empty(); ++number) {
    const auto end = rest.find('\n');
    const auto line = without_rank_label(trim(rest.substr(0, end)));
    if (!line.empty() && !is_noise(line)) lines.push_back({number, line});
    rest.remove_prefix(end == npos ? rest.size() : end + 1);
  }
  return lines;
}

std::string excerpt(std::string_view text, std::size_t length) {
  if (text.size() <= length) return std::string{text};
  while (length > 0 && is_continuation(text[length])) --length;
  return fmt::format("{}...", text.substr(0, length));
}

}  // namespace gradex
