#include "text/unicode.hpp"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "hingewood/detail/terminal_width.hpp"
#include "hingewood/printable.hpp"
#include "text/messages.hpp"
#include "text/xml_printable.hpp"

namespace hingewood::text {
namespace {

TEST(Unicode, CaseAndNormalFormFoldAwayInAnyScript) {
  const std::vector<std::vector<std::string>> words = {
      {"Plzeň", "PLZEŇ", "plzen\u030c"},
      {"Łódź", "ŁÓDŹ", "Ło\u0301dz\u0301"},
      {"Αθήνα", "ΑΘΉΝΑ", "Αθη\u0301να"},
      {"Βόλος", "ΒΌΛΟΣ", "βόλοσ"},
      {"서울", "\u1109\u1165\u110b\u116e\u11af"},
      {"Йошкар-Ола", "ЙОШКАР-ОЛА", "И\u0306ошкар-Ола"},
      {"Երևան", "ԵՐԵՒԱՆ"},
      {"Hà Nội", "HÀ NỘI", "Ha\u0300\u00a0No\u0302\u0323i"},
      {"Gießen", "GIESSEN", "GIEẞEN"},
      {"İzmir", "İZMİR", "IZMIR", "I\u0307zmir"},
      {"Aydın", "AYDIN"},
      {"ガス", "カ\u3099ス", "ｶﾞｽ"},
      {"Tokyo", "ＴＯＫＹＯ"}};
  for (const auto& spellings : words) {
    for (const std::string& spelling : spellings) {
      const std::string folded = case_folded(spellings.front());
      EXPECT_EQ(case_folded(spelling), folded);
      EXPECT_EQ(case_folded(decomposed(spelling)), folded);
      EXPECT_EQ(case_folded(upper(spelling)), folded);
      EXPECT_EQ(case_folded(lower(spelling)), folded);
    }
  }
}

TEST(Unicode, AccentsCount) {
  EXPECT_NE(case_folded("Plzeň"), case_folded("Plzen"));
  EXPECT_NE(case_folded("ガス"), case_folded("カス"));
}

TEST(Unicode, MalformedBytesPassThrough) {
  // Cut short, a lone continuation, too long a form, a surrogate, and past the last code point.
  for (const std::string bytes :
       {"\xe2\x82", "\x80", "\xc0\xaf", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_FALSE(is_utf8("é" + bytes));
    EXPECT_EQ(characters(bytes).size(), bytes.size());
    EXPECT_EQ(case_folded("A" + bytes), "a" + bytes);
    EXPECT_EQ(upper("é" + bytes), "É" + bytes);
    EXPECT_EQ(decomposed(bytes), bytes);
  }
  EXPECT_TRUE(is_utf8(std::string("é\0\U0010ffff", 7)));
}

TEST(Unicode, APrefixEndsBetweenCharacters) {
  EXPECT_EQ(prefix("a서울", 3), "a");
  EXPECT_EQ(prefix("a서울", 4), "a서");
  EXPECT_EQ(prefix("a서울", 7), "a서울");
}

TEST(Unicode, WidthIsThatOnATerminal) {
  EXPECT_EQ(terminal_width("Plzen\u030c"), 5);
  EXPECT_EQ(terminal_width("서울"), 4);
  EXPECT_EQ(terminal_width(decomposed("서울")), 4);
}

TEST(Messages, AUsersTextCannotControlATerminal) {
  EXPECT_EQ(printable("é\x1b\xff\u2028"), "é\\x1b\\xff\\u2028");
  EXPECT_EQ(xml_printable("\uffff"), "\ufffd");
  EXPECT_EQ(quote(std::string(59, 'a') + "é"), std::string("'").append(59, 'a') + "...'");
}

}  // namespace
}  // namespace hingewood::text
