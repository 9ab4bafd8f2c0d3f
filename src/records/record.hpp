#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "records/keys.hpp"

namespace gradex::records {

/// A struct that is one line of a result file. `type` is the value of the line's key "record".
template <class T>
concept RecordStruct = requires(T& record, Keys& k) {
  std::string_view{T::type};
  record.keys(k);
};

/// One line of a result file, of any type. Modules work on the structs; this holds one on its way
/// to or from a file.
class Record {
 public:
  Record() = default;
  template <RecordStruct T>
  Record(T record) : Record{T::type, [&](Keys& k) { record.keys(k); }} {}
  /// `place` is the file and line, for messages.
  Record(Json json, std::string place);

  const std::string& type() const { return type_; }
  const std::string& place() const { return place_; }
  void set_place(std::string place) { place_ = std::move(place); }
  /// The record as one line of JSON, including the newline.
  std::string line() const;

  template <RecordStruct T>
  bool is() const {
    return type_ == T::type;
  }

  /// Any struct with keys() can be read, such as the Row that several types share. A bad value
  /// throws an InputError that names the file, the line and the key.
  template <class T>
  T as() const {
    T record{};
    read([&](Keys& k) { record.keys(k); });
    return record;
  }

  // These are for keys that users name, in thresholds and as CSV columns.
  template <class T>
  std::optional<T> get(std::string_view key) const {
    std::optional<T> value;
    read([&](Keys& k) { k(key, value); });
    return value;
  }
  /// The record with only those of these keys that it has.
  Record with_only(std::span<const std::string> keys) const;
  /// Each value that is not null, as text. The keys of nested objects are joined by dots.
  NamedValues<std::string> flattened() const;
  const Json& json() const;

 private:
  Record(std::string_view type, const std::function<void(Keys&)>& write);
  void read(const std::function<void(Keys&)>& visit) const;

  std::string type_;
  std::string place_;
  std::string line_;  ///< Empty for a record that was read.
  mutable std::shared_ptr<const Json> json_;
};

template <RecordStruct T>
std::vector<Record> to_records(const std::vector<T>& structs) {
  return {structs.begin(), structs.end()};
}

/// The records of one type.
template <RecordStruct T>
std::vector<T> records_as(std::span<const Record> records) {
  std::vector<T> structs;
  for (const Record& record : records) {
    if (record.is<T>()) structs.push_back(record.as<T>());
  }
  return structs;
}

/// Rounds to the seven significant digits that a file keeps.
double rounded(double value);

/// Bytes that are not UTF-8 are replaced, so that a stray host or file name loses no row.
std::string json_text(const Json& value);

}  // namespace gradex::records
