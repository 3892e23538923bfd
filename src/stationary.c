#include "stationary.h"

static void running_sum(column_grid grid, const double *f, double *total) {
  total[0] = 0;
  for (int i = 1; i < grid.rows; i++)
    total[i] = total[i - 1] + grid.spacing * (f[i - 1] + f[i]) / 2;
}

/* The integral of an exponential, as sum * exp(top) with top the largest
 * exponent so far. */
typedef struct {
  double top, sum, before;
} log_integral;

static log_integral integral_start(double exponent) {
  return (log_integral){exponent, 0, 1};
}

INLINE void integral_add(log_integral *total, double exponent, double spacing) {
  double now = 1;
  if (exponent > total->top) {
    const double shrink = exp(total->top - exponent);
    *total =
        (log_integral){exponent, total->sum * shrink, total->before * shrink};
  } else
    now = exp(exponent - total->top);
  total->sum += spacing * (total->before + now) / 2;
  total->before = now;
}

typedef struct {
  column_grid grid;
  const double *values;
  bool logarithms;
  const dynamics *process;
  log_integral *scratch;
  double *out;
} column_job;

static void cumulate_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const column_job *job = context;
  const double *f = job->values + index * job->grid.rows;
  double *out = job->out + index * job->grid.rows;
  if (!job->logarithms) {
    running_sum(job->grid, f, out);
    return;
  }
  log_integral total = integral_start(f[0]);
  out[0] = -INFINITY;
  for (int i = 1; i < job->grid.rows; i++) {
    integral_add(&total, f[i], job->grid.spacing);
    out[i] = total.top + log(total.sum);
  }
}

void cumulate(column_grid grid, const double *values, bool logarithms,
              double *out) {
  machine_run(cumulate_task,
              &(column_job){grid, values, logarithms, .out = out}, grid.columns,
              (logarithms ? 15.0 : 1) * grid.rows);
}

/* On a circle, exp(climb) is multiplied by the integral of exp(-climb) over the
 * next period: ahead to the grid's end, and then a turn on from its start. */
static void add_flow(column_grid grid, log_integral *behind, double *climb) {
  const int last = grid.rows - 1;
  const double turn = climb[last];
  behind[0] = integral_start(-climb[0] - turn);
  for (int i = 1; i <= last; i++) {
    behind[i] = behind[i - 1];
    integral_add(behind + i, -climb[i] - turn, grid.spacing);
  }
  log_integral ahead = integral_start(-turn);
  for (int i = last; i >= 0; i--) {
    if (i < last)
      integral_add(&ahead, -climb[i], grid.spacing);
    const bool leads = ahead.top > behind[i].top;
    const log_integral high = leads ? ahead : behind[i],
                       low = leads ? behind[i] : ahead;
    climb[i] += high.top + log(high.sum + low.sum * exp(low.top - high.top));
  }
}

static void density_task(const void *context, ptrdiff_t index, int thread) {
  const column_job *job = context;
  const dynamics *process = job->process;
  const int rows = job->grid.rows;
  double *density = job->out + index * rows;
  running_sum(job->grid, process->pull + index * rows, density);
  if (process->periodic)
    add_flow(job->grid, job->scratch + thread * rows, density);
  for (int i = 0; i < rows; i++)
    density[i] -= process->log_variance[index * rows + i];
  for (int i = process->below - 1; i >= 0; i--)
    density[i] = fmin(density[i], density[i + 1]);
  for (int i = rows - process->above; i < rows; i++)
    density[i] = fmin(density[i], density[i - 1]);
  log_integral mass = integral_start(density[0]);
  for (int i = 1; i < rows; i++)
    integral_add(&mass, density[i], job->grid.spacing);
  const double log_mass = mass.top + log(mass.sum);
  for (int i = 0; i < rows; i++)
    density[i] -= log_mass;
}

void stationary_density(column_grid grid, const dynamics *process,
                        double *out) {
  log_integral *scratch =
      workspace((size_t)(machine_threads(grid.columns) * grid.rows),
                sizeof(log_integral));
  machine_run(
      density_task,
      &(column_job){grid, .process = process, .scratch = scratch, .out = out},
      grid.columns, 40.0 * grid.rows);
}
