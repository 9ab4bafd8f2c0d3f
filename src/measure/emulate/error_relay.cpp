#include "measure/emulate/error_relay.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <cstdio>

namespace gradex::measure {
namespace {

void drop_warnings(std::string& text) {
  constexpr std::string_view warning = ": Warning: setpgid(";
  for (auto at = text.find(warning); at != std::string::npos; at = text.find(warning)) {
    const std::size_t start = text.find_last_of("\r\n", at) + 1;
    text.erase(start, std::min(text.find('\n', at), text.size()) + 1 - start);
  }
}

void relay(const std::stop_token& stop, int from) {
  for (pollfd wait{from, POLLIN, 0}; poll(&wait, 1, 100) > 0 || !stop.stop_requested();) {
    if (wait.revents == 0) continue;
    // Read a whole pipe buffer at once, so that no line is split between two reads.
    std::string text(1 << 16, '\0');
    text.resize(std::max<ssize_t>(0, read(from, text.data(), text.size())));
    drop_warnings(text);
    std::fwrite(text.data(), 1, text.size(), stderr);
  }
}

}  // namespace

ErrorRelay::ErrorRelay() {
  std::array<int, 2> ends{};
  checked(pipe2(ends.data(), O_CLOEXEC), "make a pipe");
  output_ = FileDescriptor{ends[0]};
  input_ = FileDescriptor{ends[1]};
  thread_ = std::jthread{relay, output_.get()};
}

}  // namespace gradex::measure
