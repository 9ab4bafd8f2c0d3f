// The encodings that users' files come in.
#include "core/text_file.hpp"

#include "core/units.hpp"
#include "support/checks.hpp"

namespace gradex::test {
namespace {

std::string text_read_from(const std::string& bytes) { return TextFile{"f", bytes}.text(); }

std::string latin1_as_utf16(std::string_view latin1, bool big_endian) {
  std::string bytes;
  for (const char c : latin1) bytes += big_endian ? std::string{'\0', c} : std::string{c, '\0'};
  return bytes;
}

TEST(TextEncoding, ShortNumericAndWordyFilesReadAlikeInEachEncoding) {
  struct Word {
    std::string latin1, utf8, plain;
  };
  for (const std::string body :
       {"", "8 1.5\n16 1.7\n", "SwitchName=s0 Nodes=n[1-4]\n",
        "# The price of the switches that the vendor sent to the team\n"}) {
    for (const Word& word :
         {Word{"us", "us", "us"}, Word{"\xb5s", "\u00b5s", "\u00b5s"},
          Word{"2\xa0us", "2\u00a0us", "2 us"}, Word{"Jos\xe9", "Jos\u00e9", "Jos\u00e9"}}) {
      const std::string latin1 = body + word.latin1;
      for (const std::string& saved : {body + word.utf8, "\ufeff" + body + word.utf8, latin1,
                                       "\xff\xfe" + latin1_as_utf16(latin1, false),
                                       "\xfe\xff" + latin1_as_utf16(latin1, true)})
        EXPECT_EQ(text_read_from(saved), body + word.plain);
    }
  }
  EXPECT_EQ(text_read_from("\x93offer\x94 5 \x80"), "\u201coffer\u201d 5 \u20ac");
}

TEST(TextEncoding, ValidUtf8IsNeverMisread) {
  for (const std::string text :
       {"", "8", "\u00b5", "\x01 \u00b5s \x7f", "\u2026", "+/v8 \u8282\u70b9"})
    EXPECT_EQ(text_read_from(text), text);
  // Only the first MiB decides the encoding, and a character may lie across its end.
  for (std::size_t before = MiB - 3; before <= MiB + 3; ++before) {
    const std::string text = std::string(before, '1') + "\u20ac";
    EXPECT_TRUE(text_read_from(text) == text) << before;
  }
}

TEST(TextEncoding, AStrayByteLosesNoOtherText) {
  EXPECT_EQ(text_read_from("a = 1 # \xff\n"), "a = 1 # \u00ff\n");
  EXPECT_EQ(text_read_from("\xef\xbb\xbfx = 1 # \xff\n"), "x = 1 # \u00ff\n");
  EXPECT_EQ(text_read_from("1\x81 2"), "1\ufffd 2");
  EXPECT_EQ(text_read_from(std::string(MiB, '1') + "\xff 2").substr(MiB), "\ufffd 2");
  EXPECT_EQ(text_read_from("\xff\xfe" + latin1_as_utf16("15", false) + "\n"), "15");
}

TEST(TextEncoding, LineEndsBlanksAndColourCodesBecomePlain) {
  EXPECT_EQ(text_read_from("a\r\n\r\rb\f\u202f\u200b\x1b[1;32mc\x1b[\nd\x1a"), "a\n\n\nb  c\nd");
}

TEST(TextEncoding, Utf16WithoutAMarkIsRefusedWithTheRemedy) {
  for (const bool big_endian : {false, true}) {
    EXPECT_THAT(error_of([&] { text_read_from(latin1_as_utf16("8 1.5\n", big_endian)); }),
                HasSubstr("UTF-16 without a byte-order mark, save it as UTF-8"));
  }
}

}  // namespace
}  // namespace gradex::test
