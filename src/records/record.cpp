#include "records/record.hpp"

#include <nlohmann/json.hpp>

#include <cmath>

#include "core/errors.hpp"

namespace gradex::records {
namespace {

/// Normalises numbers, because JSON tools may write 1024.0 for 1024 and shorten fractions.
std::string comparable_text(const Json& value) {
  if (value.is_string()) return value;
  if (value.is_number_float()) {
    const double number = value;
    return fmt::format("{}", number == std::trunc(number) ? number : rounded(number));
  }
  return json_text(value);
}

void flatten(const Json& object, const std::string& prefix, NamedValues<std::string>& values) {
  for (const auto& entry : object.items()) {
    if (entry.value().is_object()) {
      flatten(entry.value(), prefix + entry.key() + ".", values);
    } else if (!entry.value().is_null()) {
      values.emplace_back(prefix + entry.key(), comparable_text(entry.value()));
    }
  }
}

}  // namespace

Record::Record(std::string_view type, const std::function<void(Keys&)>& write) : type_{type} {
  constexpr std::size_t usual_length = 400;
  line_.reserve(usual_length);
  line_ += '{';
  Keys keys{line_};
  keys("record", type_);
  write(keys);
  line_ += "}\n";
}

Record::Record(Json json, std::string place)
    : place_{std::move(place)}, json_{std::make_shared<Json>(std::move(json))} {
  type_ = get<std::string>("record").value_or("");
}

std::string Record::line() const { return line_.empty() ? json_text(json()) + '\n' : line_; }

const Json& Record::json() const {
  if (!json_) json_ = std::make_shared<Json>(line_.empty() ? Json::object() : Json::parse(line_));
  return *json_;
}

void Record::read(const std::function<void(Keys&)>& visit) const {
  Keys keys{json()};
  place_.empty() ? visit(keys) : with_context(place_, [&] { visit(keys); });
}

Record Record::with_only(std::span<const std::string> keys) const {
  Json kept = Json::object();
  for (const std::string& key : keys) {
    if (json().contains(key)) kept[key] = json().at(key);
  }
  return {std::move(kept), place_};
}

NamedValues<std::string> Record::flattened() const {
  NamedValues<std::string> values;
  flatten(json(), "", values);
  return values;
}

double rounded(double value) { return std::strtod(fmt::format("{:.7g}", value).c_str(), nullptr); }

std::string json_text(const Json& value) {
  return value.dump(-1, ' ', false, Json::error_handler_t::replace);
}

}  // namespace gradex::records
