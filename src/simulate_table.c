#include "simulate_table.h"

#include <float.h>

/* Steps are judged by differences over the distance that they cover, not by
 * derivatives, so that kinks, jumps and faint roughness cost what they should.
 * For a linear drift, the stationary variance errs by DRIFT_CHANGE^2 / 4. */
#define DRIFT_CHANGE 0.06
#define DRIFT_BEND 0.01
#define SIGMA_CHANGE 0.15
#define SIGMA_BEND 0.02
/* No step resolves a jump or a root of sigma, so sigma may shorten a step only
 * by so many halvings. The drift's bound keeps the clock moving. */
#define SIGMA_HALVINGS 11
#define DRIFT_HALVINGS 40
/* A place that needs short steps is felt this many standard deviations away. */
#define REACH 4

void table_fill(diffusion_table *table, const double *knot, const double *drift,
                const double *sigma, double step) {
  table->lower = knot[0];
  table->upper = knot[table->cells];
  table->buckets_per_unit = table->buckets / (table->upper - table->lower);
  table->constant_sigma = 1;
  for (int i = 0; i < table->cells; i++) {
    const double width = knot[i + 1] - knot[i];
    const int anchor = knot[i] < 0 ? i + 1 : i;
    table->cell[i] =
        (table_cell){.left = knot[i],
                     .right = knot[i + 1],
                     .anchor = knot[anchor],
                     .drift = drift[anchor],
                     .drift_slope = (drift[i + 1] - drift[i]) / width,
                     .sigma = sigma[anchor],
                     .sigma_slope = (sigma[i + 1] - sigma[i]) / width,
                     .step = step,
                     .root_step = sqrt(step)};
    if (sigma[i + 1] != sigma[i])
      table->constant_sigma = 0;
  }
  for (int k = 0, i = 0; k < table->buckets + 3; k++) {
    const double start = table->lower + k / table->buckets_per_unit;
    /* A knot that starts a bucket may be rounded to just inside it. */
    const double slack = 4 * DBL_EPSILON * fabs(start);
    while (i < table->cells - 1 && table->cell[i].right <= start + slack)
      i++;
    table->first[k] = i;
  }
}

typedef struct {
  const diffusion_table *table;
  double x, drift, sigma;
} place;

typedef int (*step_test)(const place *at, double step);

static int suits_drift(const place *at, double step) {
  const double noise = fabs(at->sigma) * sqrt(step);
  const double push = fabs(at->drift) * step, span = noise + push;
  if (span == 0)
    return 1;
  const double up = table_drift(at->table, at->x + span) - at->drift;
  const double down = table_drift(at->table, at->x - span) - at->drift;
  /* The table's own ends are not kinks of the drift. */
  const int inside = at->table->below == END_PERIODIC ||
                     (table_holds(at->table, at->x - span) &&
                      table_holds(at->table, at->x + span));
  const double bend = inside ? fabs(up + down) : 0;
  return fmax(fabs(up), fabs(down)) * step <= DRIFT_CHANGE * span &&
         bend * step <= DRIFT_BEND * (noise + 0.05 * push);
}

static int suits_sigma(const place *at, double step) {
  const double size = fabs(at->sigma);
  const double span = size * sqrt(step) + fabs(at->drift) * step;
  if (span == 0)
    return 1;
  const double up = table_sigma(at->table, at->x + span) - at->sigma;
  const double down = table_sigma(at->table, at->x - span) - at->sigma;
  return fmax(fabs(up), fabs(down)) <= SIGMA_CHANGE * size &&
         fabs(up + down) <= SIGMA_BEND * size;
}

/* A second, unrelated length exposes a wave that the first fits exactly. */
static int passes(step_test suits, const place *at, double step) {
  return suits(at, step) && suits(at, 0.382 * step);
}

/* Bisects on the number of halvings of `step`, to within about 5%. */
static double longest_passing(step_test suits, const place *at, double step,
                              double most_halvings) {
  if (passes(suits, at, step))
    return step;
  double failing = 0, passing = most_halvings;
  while (passing - failing > 0.08) {
    const double middle = fmin(0.5 * (failing + passing), 2 * failing + 2);
    if (passes(suits, at, step * exp2(-middle)))
      passing = middle;
    else
      failing = middle;
  }
  return step * exp2(-passing);
}

static double accurate_step(const diffusion_table *table,
                            const table_cell *cell, double x) {
  const place at = {table, x, cell_drift(cell, x), cell_sigma(cell, x)};
  double step = longest_passing(suits_drift, &at, cell->step, DRIFT_HALVINGS);
  if (table->constant_sigma)
    return step;
  if (table->below == END_PERIODIC && at.sigma != 0)
    step = fmin(step, pow(0.25 * table->upper / at.sigma, 2));
  return longest_passing(suits_sigma, &at, step, SIGMA_HALVINGS);
}

/* Lets a step from `cell` reach at most one cell further than one from its
 * neighbour, so that no step leaps over a place that needs shorter ones. */
static void limit_reach(table_cell *cell, const table_cell *neighbour) {
  const double root = neighbour->root_step;
  const double noise = REACH * fabs(neighbour->sigma);
  const double push = fabs(neighbour->drift);
  const double reach =
      (noise + push * root) * root + neighbour->right - neighbour->left;
  const double divisor = noise + hypot(noise, 2 * sqrt(push) * sqrt(reach));
  if (2 * reach < cell->root_step * divisor)
    cell->root_step = 2 * reach / divisor;
}

void table_shorten_steps(diffusion_table *table) {
  table_cell *const cell = table->cell;
  const int cells = table->cells;
  double at_left = accurate_step(table, cell, cell->left);
  for (int i = 0; i < cells; i++) {
    const double at_right = accurate_step(table, cell + i, cell[i].right);
    cell[i].root_step = sqrt(fmin(at_left, at_right));
    at_left = at_right;
  }
  const int visits = table->below == END_PERIODIC ? 2 * cells : cells;
  for (int i = 1; i < visits; i++)
    limit_reach(cell + i % cells, cell + (i - 1) % cells);
  for (int i = visits - 1; i > 0; i--)
    limit_reach(cell + (i - 1) % cells, cell + i % cells);
  for (int i = 0; i < cells; i++)
    cell[i].step = cell[i].root_step * cell[i].root_step;
}

double table_longest_step(const diffusion_table *table) {
  double longest = 0;
  for (int i = 0; i < table->cells; i++)
    longest = fmax(longest, table->cell[i].step);
  return longest;
}
