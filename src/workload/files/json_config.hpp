#pragma once

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <set>

#include "core/text.hpp"
#include "core/text_file.hpp"
#include "workload/architectures/layer_builder.hpp"

namespace gradex {

using Json = nlohmann::json;

/// Also as Python writes it and people edit it.
Json parse_config(const TextFile& file);

/// One object of a config, which names the key in every complaint.
class Config {
 public:
  static constexpr std::size_t most_width = std::size_t{1} << 26;

  Config(const Json& object, std::string path) : object_{object}, path_{std::move(path)} {}

  bool has(const std::string& key) const {
    for (const auto& item : object_.items()) {
      if (item.key() != key && lower(trim(item.key())) == key) {
        fail("the key '{}{}' must be spelled '{}'", path_, item.key(), key);
      }
    }
    return object_.contains(key) && !object_[key].is_null();
  }

  std::size_t size(const std::string& key, std::size_t least = 1,
                   std::size_t most = most_width) const {
    const double value = at(key).is_number() ? at(key).get<double>() : -1;
    if (value < static_cast<double>(least) || value > static_cast<double>(most) ||
        value != std::floor(value)) {
      refuse(key, fmt::format("a whole number from {} to {}, without quotes", least, most));
    }
    return static_cast<std::size_t>(value);
  }

  std::size_t size_or(const std::string& key, std::size_t fallback) const {
    return has(key) ? size(key, std::min<std::size_t>(fallback, 1)) : fallback;
  }

  bool flag(const std::string& key, bool fallback) const {
    if (has(key) && !at(key).is_boolean()) refuse(key, "true or false, without quotes");
    return has(key) ? at(key).get<bool>() : fallback;
  }

  Bias bias(const std::string& key) const { return flag(key, false) ? Bias::with : Bias::without; }

  std::string type() const {
    if (!at("model_type").is_string()) refuse("model_type", "a name");
    return lower(trim(at("model_type").get<std::string>()));
  }

  std::set<std::size_t> numbers(const std::string& key) const {
    const auto is_index = [](const Json& item) { return item.is_number_unsigned(); };
    if (!at(key).is_array() || !std::all_of(at(key).begin(), at(key).end(), is_index)) {
      refuse(key, "a list of layer numbers");
    }
    return at(key).get<std::set<std::size_t>>();
  }

  Config inside(const std::string& key) const {
    if (!at(key).is_object()) refuse(key, "an object");
    return {at(key), path_ + key + "."};
  }

  void require_multiple(const std::string& key, const std::string& of) const {
    if (size(key) % size(of) != 0)
      refuse(key, fmt::format("a multiple of {}, which is {}", of, size(of)));
  }

 private:
  const Json& at(const std::string& key) const {
    if (has(key)) return object_[key];
    fail("the key '{}{}' is missing; copy it from the model's own config.json", path_, key);
  }

  [[noreturn]] void refuse(const std::string& key, std::string_view wanted) const {
    fail("'{}{}' is {}, and must be {}", path_, key, excerpt(at(key).dump()), wanted);
  }

  const Json& object_;
  std::string path_;
};

}  // namespace gradex
