// Trains on a table, saves the model, loads it again and predicts.
//
//     classify_table fruit.csv fruit fruit.hw

#include <hingewood/hingewood.hpp>
#include <iostream>

int main(int count, char** words) {
  if (count != 4) {
    std::cerr << "usage: classify_table DATA TARGET MODEL\n";
    return 2;
  }
  try {
    const auto table = hingewood::read_table(words[1]);
    hingewood::train(table, words[2], hingewood::SvmParams{.C = 10}).save(words[3]);

    const auto model = hingewood::Model::load(words[3]);
    std::cout << "The first row is " << model.predict(table).front() << '\n'
              << "Accuracy on the training rows: " << hingewood::evaluate(model, table).accuracy
              << '\n';
  } catch (const hingewood::Error& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
}
