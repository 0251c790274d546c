#include "tree/tree_fit.hpp"

#include "core/parallel.hpp"
#include "core/row_list.hpp"
#include "tree/grower.hpp"

namespace hingewood {

Tree fit_tree(const TreeData& data, const TreeParams& params, const Context& context) {
  const GrowthRules rules = settle_rules(params, data, data.rows.columns(), false);
  Tree tree;
  with_threads(context, [&] {
    const CodedColumns columns(data, context);
    const Random random(static_cast<std::uint64_t>(params.random_state));
    tree = grow_pruned_tree(data, columns, rules, params.ccp_alpha,
                            {data.weights, first_rows(columns.size()), random}, context);
  });
  return tree;
}

}  // namespace hingewood
