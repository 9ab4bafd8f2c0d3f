#include "predict/compare/verdict.hpp"
#include "support/checks.hpp"

namespace gradex::test {
namespace {

predict::Assessment offer(const std::string& name, double step_us, double cost) {
  return {{.name = name,
           .ranks = 10,
           .step_us = step_us,
           .compute_us = 1,
           .step_low_us = step_us - 0.01,
           .step_high_us = step_us + 0.01,
           .cost = cost},
          10};
}

TEST(Deciding, CountsAcceleratorsAndEnergyIn) {
  std::vector offers{offer("fast", 1, 500), offer("cheap", 2, 100)};
  EXPECT_EQ(predict::decide(offers, {{.accelerator_price = 0}}).candidates[0].name, "cheap");
  const std::vector<records::Candidate> ranked =
      predict::decide(offers, {{.accelerator_price = 100}}).candidates;
  EXPECT_EQ(ranked[0].name, "fast");
  EXPECT_EQ(ranked[0].break_even_price, 1200);
  EXPECT_EQ(ranked[1].break_even_price, -250);
  offers[0].power_w = 1000;
  offers[1].power_w = 0;
  const predict::Economics with_energy{.accelerator_price = 100, .energy_price = 0.1, .years = 1};
  EXPECT_EQ(predict::decide(offers, {with_energy}).candidates[1].total_cost, 1500 + 877);
}

TEST(Deciding, CallsTiesAndSaysWhatTheRankingSurvives) {
  std::vector offers{offer("a", 1, 100), offer("b", 1.015, 100), offer("c", 2, 100),
                     offer("d", 3, 100)};
  offers[2].other_routing_us = 4;
  offers[0].with_failures_us = 2.5;
  const records::VerdictRecord verdict =
      predict::decide(offers, {{.accelerator_price = 1}}).verdict;
  EXPECT_THAT(verdict.winners, ElementsAre("a", "b"));
  EXPECT_EQ(verdict.cost_equal, true);
  EXPECT_EQ(verdict.survives_routing, records::Survival::winner);
  EXPECT_EQ(verdict.survives_failures, records::Survival::neither);
  EXPECT_FALSE(verdict.survives_error);
}

TEST(Deciding, RefusesOtherWork) {
  std::vector offers{offer("a", 1, 1), offer("b", 1, 1)};
  offers[0].conditions.dtype = "f32";
  offers[1].conditions.dtype = "bf16";
  EXPECT_THAT(error_of([&] { predict::decide(offers, {{.accelerator_price = 1}}); }),
              HasSubstr("not comparable: dtype"));
}

TEST(QuoteFiles, MistakesNameTheLineAndTheRemedy) {
  const auto parsed = [](const std::string& line) {
    return predict::parse_quotes(
        TextFile{"q", "currency = 'eur'\n[[quote]]\nfabric = 'torus:4'\n" + line});
  };
  EXPECT_EQ(parsed("Power = '1.5 kW'").quotes.at(0).watts, 1500);
  for (const auto& [line, message] : {std::pair{"prise = 5", "did you mean 'price'"},
                                      {"price = '$5,000'", "plain number"},
                                      {"price = 5,000", "no separator"},
                                      {"power = 40", "W, kW or MW"},
                                      {"power = '40kWh'", "W, kW or MW"},
                                      {"currency = 'Euro'", "three letters"},
                                      {"currency = 'USD'", "one currency"}}) {
    EXPECT_THAT(error_of([&, text = line] { parsed(text); }),
                AllOf(HasSubstr("q:4"), HasSubstr(message)));
  }
}

}  // namespace
}  // namespace gradex::test
