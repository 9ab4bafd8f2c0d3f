#pragma once

#include <span>

#include "core/units.hpp"
#include "records/output_file.hpp"

namespace gradex::records {

/// Something that a rank did. Spans of one track do not overlap.
struct Span {
  std::string track;
  std::string name;
  Seconds start;
  Seconds length;
  std::size_t elements = 0;
};

/// Serialises spans for sending to the rank that writes the file.
std::string encode_spans(std::span<const Span> spans);

/// A file in the Trace Event format, which Perfetto and chrome://tracing open even if it is cut
/// short. It replaces an old file with its first group of tracks.
class Timeline {
 public:
  Timeline(const std::string& path, bool overwrite);
  Timeline(const Timeline&) = delete;
  Timeline& operator=(const Timeline&) = delete;
  ~Timeline();

  /// A group of tracks under one title, from each rank's encoded spans. Empty ones are left out.
  void add(const std::string& title, std::span<const std::string> ranks);

 private:
  OutputFile file_;
  int groups_ = 0;
  int tracks_ = 0;
};

}  // namespace gradex::records
