#include "feature_chains.h"

#include <R_ext/Utils.h>

#include "feature_sampler.h"

/* A branch reserves room for SPARE more features than it has, and comes back to
 * the main thread after ROUND states. */
enum { BRANCHES = 2, SPARE = 3, ROUND = 8 };

typedef struct {
  feature_sampler sampler;
  feature_search search;
  search_state *states; /* the next to be written */
  int way, left;        /* the step to the one after; how many are to come */
  int moves, made;      /* to a state; since the last */
} branch;

static void branch_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  branch *b = ((branch *const *)context)[index];
  for (int round = 0; round < ROUND && b->left > 0; round++) {
    for (; b->made < b->moves; b->made++)
      if (!sampler_move(&b->sampler))
        return;
    *b->states = search_record(&b->search, b->sampler.sets);
    b->made = 0;
    if (--b->left > 0)
      b->states += b->way;
  }
}

static void make_room(feature_sampler *m) {
  const int count = m->search->set->count + SPARE;
  set_reserve(m->search->set, count);
  if (m->wanted)
    set_reserve(m->wanted, count);
}

/* A branch at the sampler's state, with sets and random numbers of its own. */
static branch *new_branch(const feature_sampler *m, int number) {
  branch *b = workspace(1, sizeof(branch));
  *b = (branch){.sampler = *m, .search = *m->search};
  b->sampler.search = &b->search;
  if (number == 0)
    return b;
  feature_set *sets = workspace((size_t)m->likelihoods, sizeof(feature_set));
  for (int k = 0; k < m->likelihoods; k++) {
    sets[k] = m->sets[k];
    sets[k].twin = m->sets + k;
    sets[k].hierarchy = NULL;
    sets[k].slots = 0;
  }
  const search_state state = search_record(m->search, m->sets);
  b->sampler.sets = sets;
  b->sampler.wanted = NULL;
  b->sampler.key += (uint64_t)number << 48;
  b->search.set = sets + state.chosen;
  search_start(&b->search, state.features, state.count);
  return b;
}

void sampler_run(feature_search *search, const sampler_plan *plan,
                 search_state *states) {
  feature_sampler m = {.search = search,
                       .sets = plan->sets,
                       .likelihoods = plan->likelihoods,
                       .most_series_share = plan->series_share,
                       .key = plan->seed << 32};
  if (!isfinite(search->value.log_evidence)) {
    for (int k = 0; k < plan->states; k++)
      states[k] = search_record(search, plan->sets);
    return;
  }
  sampler_prepare(&m);
  for (int k = 0; k < plan->warmup; k++) {
    for (int move = 0; move < plan->moves; move++)
      while (!sampler_move(&m))
        make_room(&m);
    sampler_rescale(&m);
    R_CheckUserInterrupt();
  }
  branch *branches[BRANCHES];
  const int middle = plan->states / 2;
  for (int k = 0; k < BRANCHES; k++) {
    branch *b = branches[k] = new_branch(&m, k);
    b->way = k == 0 ? 1 : -1;
    b->left = k == 0 ? plan->states - middle : middle;
    b->states = states + middle - (k > 0 && middle > 0);
    b->moves = plan->moves;
  }
  while (branches[0]->left + branches[1]->left > 0) {
    for (int k = 0; k < BRANCHES; k++)
      make_room(&branches[k]->sampler);
    machine_run(branch_task, branches, BRANCHES, 3000.0 * ROUND * plan->moves);
  }
}
