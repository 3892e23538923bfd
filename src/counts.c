#include "counts.h"

count_table counts_index(counted_moves moves, int cells, double wild) {
  count_table table = {moves, workspace((size_t)cells + 1, sizeof(ptrdiff_t)),
                       workspace((size_t)cells, sizeof(double)), 0, wild};
  for (ptrdiff_t k = 0; k < moves.entries; k++) {
    table.first[(int)moves.from[k] + 1]++;
    table.starts[(int)moves.from[k]] += moves.count[k];
    table.total += moves.count[k];
  }
  for (int i = 0; i < cells; i++)
    table.first[i + 1] += table.first[i];
  return table;
}

wild_mixture counts_mixture(const count_table *table,
                            const observed_chain *chain, int cell) {
  const double anywhere = table->wild / lattice_size(&chain->shape);
  const double expected =
      anywhere * table->total * chain->group[0] * chain->group[1];
  const double wild = expected / (expected + table->starts[cell]);
  return (wild_mixture){(1 - wild) * (1 - table->wild), (1 - wild) * anywhere,
                        wild / table->total};
}

bool counts_score(const count_table *table, const observed_chain *chain,
                  const law_window *window, const law_work *work, int block,
                  count_sums *sums) {
  const lattice_shape *shape = &chain->shape;
  bool any = false;
  chain_clear(&work->window, work->weight);
  for (int lane = 0; lane < window->starts; lane++) {
    const int cell = counts_start(window, shape, lane);
    if (cell < 0)
      continue;
    const wild_mixture mixture = counts_mixture(table, chain, cell);
    for (ptrdiff_t k = table->first[cell]; k < table->first[cell + 1]; k++) {
      if (table->moves.block && (int)table->moves.block[k] != block + 1)
        continue;
      any = true;
      int end[AXES];
      counts_end(table, shape, k, end);
      const int i = law_place(chain, &window->box, 0, end[0]);
      const int row = law_place(chain, &window->box, 1, end[1]);
      const int j = row * chain_stride(&window->box) + i;
      const double count = table->moves.count[k];
      const double own =
          i < 0 || row < 0 ? 0 : mixture.kept * work->seen[j].lane[lane];
      const double probability =
          (own > 0 ? own : 0) + counts_wild(chain, mixture, end);
      /* Only an expansion that has diverged goes so far beyond 1. */
      sums->log_likelihood += own > 2 ? NAN : count * log(probability);
      sums->outliers += count * (own < probability / 2);
      if (own > 0)
        work->weight[j].lane[lane] += count * mixture.kept / probability;
    }
  }
  return any;
}
