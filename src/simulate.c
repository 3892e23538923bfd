#include "simulate.h"

#include "vectors.h"

void simulate_begin(simulate_path *path, double start, random_stream stream,
                    double *out) {
  out[0] = start;
  path->out = out;
  path->written = 1;
  path->x = path->wanted = start;
  path->turns = path->inner = 0;
  path->remaining = path->interval;
  path->stream = stream;
  path->used = SIMULATE_BATCH;
}

/* Whether the table can answer for x; if not, x is recorded as wanted. */
static inline int covers(const diffusion_table *table, double x,
                         double *wanted) {
  if (table_holds(table, x) ||
      (x < table->lower ? table->below : table->above) != END_OPEN)
    return 1;
  *wanted = x;
  return 0;
}

/* One step of Platen's explicit scheme of weak order 2 (Kloeden and Platen,
 * 1992, eq. 15.1.1). Returns 0 if it needs values from outside the table. */
static inline int take_step(const diffusion_table *table,
                            const table_cell *cell, double x, double step,
                            double root_step, double normal, double *next) {
  const double drift = cell_drift(cell, x);
  const double sigma =
      table->constant_sigma ? cell->sigma : cell_sigma(cell, x);
  const double centre = x + drift * step, spread = sigma * root_step;
  const double euler = centre + spread * normal;
  if (!covers(table, euler, next))
    return 0;
  double end = euler + 0.5 * step * (table_drift(table, euler) - drift);
  if (!table->constant_sigma) {
    if (!covers(table, centre + spread, next) ||
        !covers(table, centre - spread, next))
      return 0;
    const double up = table_sigma(table, centre + spread) - sigma;
    const double down = table_sigma(table, centre - spread) - sigma;
    end += 0.25 * root_step *
           ((up + down) * normal + (up - down) * (normal * normal - 1));
  }
  *next = end;
  return covers(table, end, next);
}

static double wind(simulate_path *path, const diffusion_table *table,
                   double x) {
  path->turns += floor(x / table->upper);
  return table_fold(table, x);
}

simulate_status simulate_advance(simulate_path *path,
                                 const diffusion_table *table, int *budget) {
  const int periodic = table->below == END_PERIODIC;
  double x = path->x, remaining = path->remaining;
  if (!table_holds(table, x)) {
    if (!periodic)
      return SIMULATE_OUTSIDE;
    x = wind(path, table, x);
  }
  simulate_status status = SIMULATE_PAUSED;
  int steps = *budget;
  for (; steps > 0 && status == SIMULATE_PAUSED; steps--) {
    const table_cell *const cell = table_find(table, x);
    const double step = smaller(cell->step, remaining);
    const double root_step = smaller(cell->root_step, sqrt(remaining));
    double next;
    /* The normal is kept for the retry: a new one would favour staying in. */
    if (!take_step(table, cell, x, step, root_step, *simulate_normals(path),
                   &next)) {
      path->wanted = next;
      status = SIMULATE_OUTSIDE;
      break;
    }
    path->used++;
    x = next;
    if (!table_holds(table, x)) {
      const table_end end = x < table->lower ? table->below : table->above;
      x = periodic ? wind(path, table, x) : table_fold(table, x);
      if (end == END_UNDEFINED) {
        status = SIMULATE_UNDEFINED;
        break;
      }
    }
    remaining -= step;
    path->out[path->written] = x + path->turns * table->upper;
    status = simulate_tick(path, &remaining);
  }
  path->x = x;
  path->remaining = remaining;
  *budget = steps;
  return status;
}
