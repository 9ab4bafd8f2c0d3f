#include "core/text_file.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>

#include "core/text.hpp"
#include "core/units.hpp"

namespace gradex {
namespace {

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xc0) == 0x80; }

void append_utf8(std::string& text, char32_t code) {
  if (code < 0x80) {
    text += static_cast<char>(code);
    return;
  }
  int tail = 1;
  if (code >= 0x800) tail = code < 0x10000 ? 2 : 3;
  text += static_cast<char>((0xff80 >> tail) | (code >> (6 * tail)));
  while (tail-- > 0) text += static_cast<char>(0x80 | ((code >> (6 * tail)) & 0x3f));
}

/// Takes one character from the front. A byte that starts no UTF-8 sequence is read as Latin-1.
char32_t take_utf8(std::string_view& bytes) {
  const auto lead = static_cast<unsigned char>(bytes.front());
  const std::size_t length = std::countl_one(lead);
  if (length >= 2 && length <= 4 && length <= bytes.size() &&
      std::all_of(bytes.begin() + 1, bytes.begin() + length, is_continuation)) {
    char32_t code = lead & (0x7f >> length);
    for (std::size_t i = 1; i < length; ++i) code = code << 6 | (bytes[i] & 0x3f);
    bytes.remove_prefix(length);
    return code;
  }
  bytes.remove_prefix(1);
  return lead;
}

char32_t take_utf16(std::string_view& bytes, bool big_endian) {
  const auto take_unit = [&]() -> char32_t {
    if (bytes.size() < 2) {
      bytes = {};
      return '\n';
    }
    const auto high = static_cast<unsigned char>(bytes[big_endian ? 0 : 1]);
    const auto low = static_cast<unsigned char>(bytes[big_endian ? 1 : 0]);
    bytes.remove_prefix(2);
    return high << 8 | low;
  };
  const char32_t unit = take_unit();
  if (unit < 0xd800 || unit > 0xdbff) return unit;
  return 0x10000 + ((unit & 0x3ff) << 10 | (take_unit() & 0x3ff));
}

void append_plain(std::string& text, char32_t code) {
  const bool invisible = code == 0xfeff || code == 0x200b || code == 0x1a;
  const bool blank = code == 0xa0 || code == 0x202f || code == '\f' || code == '\v';
  const bool illegal =
      (code >= 0xd800 && code <= 0xdfff) || code == 0xfffe || code == 0xffff || code > 0x10ffff;
  if (blank) code = ' ';
  if (!invisible) append_utf8(text, illegal ? 0xfffd : code);
}

std::string decoded(std::string_view bytes) {
  // Without a mark, UTF-16 shows by the zero half of its first character.
  const bool paired = bytes.size() >= 2 && (bytes[0] == 0) != (bytes[1] == 0);
  const bool big_endian = bytes.starts_with("\xfe\xff") || (paired && bytes[0] == 0);
  const bool wide = paired || big_endian || bytes.starts_with("\xff\xfe");
  std::string text;
  text.reserve(bytes.size());
  bool in_colour_code = false;
  for (char32_t previous = 0; !bytes.empty();) {
    const char32_t code = wide ? take_utf16(bytes, big_endian) : take_utf8(bytes);
    if (code == 0) fail("this is not a text file; if it is compressed, unpack it first");
    if (code == '\r' || code == '\n') {
      if (code == '\r' || previous != '\r') text += '\n';
      in_colour_code = false;
    } else if (in_colour_code || code == 0x1b) {
      in_colour_code = code < '@' || code == '[';
    } else {
      append_plain(text, code);
    }
    previous = code;
  }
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
    : name_{std::move(name)}, text_{blame(name_, [&] { return decoded(bytes); })} {}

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
