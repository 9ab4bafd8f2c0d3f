#include "measure/io/storage/temporaries.hpp"

namespace gradex::measure {

const std::string& Temporaries::add(const std::string& key) {
  const std::scoped_lock lock{mutex_};
  keys_.insert(key);
  return key;
}

void Temporaries::remove(const std::string& key) {
  store_.remove(key);
  const std::scoped_lock lock{mutex_};
  keys_.erase(key);
}

void Temporaries::keep_all() {
  const std::scoped_lock lock{mutex_};
  keys_.clear();
}

Tasks Temporaries::remove_tasks() {
  const std::scoped_lock lock{mutex_};
  return {keys_.size(), [this, keys = std::vector(keys_.begin(), keys_.end())](
                            std::size_t index, IoBuffer& /*unused*/) { remove(keys[index]); }};
}

std::string Temporaries::folder() const {
  const std::scoped_lock lock{mutex_};
  return keys_.empty() ? "" : keys_.begin()->substr(0, keys_.begin()->rfind('/') + 1);
}

}  // namespace gradex::measure
