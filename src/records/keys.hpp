// How a struct becomes a JSON object and back. A struct lists its keys once, in a member function
// keys(Keys& k), and that one list serves for both writing and reading:
//
//   void keys(Keys& k) {
//     GRADEX_REQUIRED(name, status);
//     if (status == Status::ok) GRADEX_KEYS(time_us, note);
//   }
//
// An empty string or optional is not written. A key that is absent or null leaves its member as it
// is, unless it is required. Keys that the struct does not know are ignored.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

/// These take members whose names are also their keys. Call `k` itself for any other.
#define GRADEX_KEYS(...) k.each(::gradex::records::Keys::usual, #__VA_ARGS__, __VA_ARGS__)
#define GRADEX_REQUIRED(...) k.each(::gradex::records::Keys::required, #__VA_ARGS__, __VA_ARGS__)
#define GRADEX_KEYS_AS(rules, ...) k.each(rules, #__VA_ARGS__, __VA_ARGS__)

namespace gradex::records {

using Json = nlohmann::ordered_json;
class Record;

/// A JSON object whose keys are data.
template <class T>
using NamedValues = std::vector<std::pair<std::string, T>>;

class Keys {
 public:
  enum Rule : unsigned {
    usual = 0,
    required = 1,  ///< Reading fails without the key.
    always = 2,    ///< Written even when empty, as "" or null.
    exact = 4,     ///< Numbers keep all their digits. Others get seven, which no clock exceeds.
  };

  /// Appends to `text`.
  explicit Keys(std::string& text) : out_{&text} {}
  /// Reads from `value`. A bad value throws an InputError that names its key.
  explicit Keys(const Json& value) : in_{&value} {}

  bool reading() const { return in_ != nullptr; }
  /// For keys that are written only if `written` holds, and read whenever they are there.
  bool when(bool written) const { return reading() || written; }
  /// Guards a group of keys. Returns whether `name` is present when reading, and `written` when
  /// writing.
  bool has(std::string_view name, bool written) const;

  template <class T>
  void operator()(std::string_view name, T& member, unsigned rules = usual) {
    if (!reading() && (rules & always) == 0 && is_empty(member)) return;
    if (auto key = enter(name, rules)) key->value(member);
  }

  /// `names` are separated by a comma and a space.
  template <class... T>
  void each(unsigned rules, std::string_view names, T&... members) {
    ((*this)(take_name(names), members, rules), ...);
  }

  /// Merges the keys of an optional struct into this object. `name` is one that it always has.
  template <class T>
  void group(std::string_view name, std::optional<T>& member) {
    if (has(name, member.has_value())) (member ? *member : member.emplace()).keys(*this);
  }

  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  template <class T>
  static bool is_empty(const T& /*member*/) {
    return false;
  }
  template <class T>
  static bool is_empty(const std::optional<T>& member) {
    return !member;
  }
  static bool is_empty(const std::string& member) { return member.empty(); }
  static std::string_view take_name(std::string_view& names);

  std::optional<Keys> enter(std::string_view name, unsigned rules);
  Keys enter_item(std::size_t index);
  /// Returns the number of items present when reading, and `size` when writing.
  std::size_t open(char bracket, std::size_t size = 0);
  void write(std::string_view text);
  std::string name_at(std::size_t index) const;
  std::string path() const;
  bool is_text() const;

  void value(bool& truth);
  void value(double& number);
  void value(std::string& text);
  void value(Record& nested);
  long long whole_number(long long number, long long most);
  std::size_t choice(std::size_t index, const std::string_view* names, std::size_t count);

  template <std::integral T>
  void value(T& number) {
    constexpr auto most = std::numeric_limits<std::make_signed_t<T>>::max();
    number = static_cast<T>(whole_number(static_cast<long long>(number), most));
  }

  /// An enumeration gives its names through a function names_of(value).
  template <class T>
  requires std::is_enum_v<T>
  void value(T& chosen) {
    const auto& names = names_of(chosen).names;
    chosen = static_cast<T>(choice(static_cast<std::size_t>(chosen), names.data(), names.size()));
  }

  template <class T>
  void value(std::variant<std::string, T>& either) {
    if (reading() && !is_text()) either = T{};
    std::visit([this](auto& held) { this->value(held); }, either);
  }

  template <class T>
  void value(std::optional<T>& maybe) {
    if (reading()) maybe.emplace();
    maybe ? value(*maybe) : write("null");
  }

  template <class T>
  void value(std::vector<T>& items) {
    items.resize(open('[', items.size()));
    for (std::size_t i = 0; i < items.size(); ++i) enter_item(i).value(items[i]);
    write("]");
  }

  template <class T>
  void value(NamedValues<T>& items) {
    items.resize(open('{', items.size()));
    for (std::size_t i = 0; i < items.size(); ++i) {
      if (reading()) items[i].first = name_at(i);
      (*this)(items[i].first, items[i].second, always);
    }
    write("}");
  }

  template <class T>
  requires requires(T& nested, Keys& k) { nested.keys(k); }
  void value(T& nested) {
    open('{');
    nested.keys(*this);
    write("}");
  }

  std::string* out_ = nullptr;
  const Json* in_ = nullptr;
  const Keys* parent_ = nullptr;
  std::string_view name_;  ///< Empty for an item of a list.
  unsigned rules_ = usual;
};

}  // namespace gradex::records
