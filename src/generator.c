#include "generator.h"

#include <float.h>

/* No lattice resolves a Peclet number beyond twice this, so the rates level off
 * there. The lattice is refined until that happens only where no path goes. */
static const double largest_peclet = 1.5;

/* Rates of sigma^2 / (2 width^2) exp(+-peclet) have the diffusion's stationary
 * density, and its slow relaxation times to high order. The mean velocity's
 * part enters as 1 +- mean_peclet, which is exact for a constant drift. */
void generator_fill(const generator *process, const generator_rates *out) {
  const int cells = process->cells;
  const double base = process->time / (2 * process->width * process->width);
  for (int k = 0; k < 2 * cells; k++) {
    const int cell = k < cells ? k : k - cells;
    const double sign = k < cells ? 1 : -1;
    const double factor = process->width * exp(-process->log_variance[k]);
    const double peclet = factor * process->drift[k];
    const double known = process->known_peclet ? process->known_peclet[k] : 0;
    const double excess = peclet + known - process->mean_peclet;
    const double square = excess * excess / (largest_peclet * largest_peclet);
    const double quartic = 1 + square * square, kept = 1 / sqrt(sqrt(quartic));
    out->rate[k] =
        base * (1 + sign * process->mean_peclet) *
        exp(process->log_variance[2 * cells + cell] + sign * excess * kept);
    out->peclet[k] = excess;
    out->by_drift[k] = sign * kept / quartic * factor;
    out->by_log_variance[k] = -sign * kept / quartic * peclet;
  }
  if (!process->periodic)
    out->rate[cells - 1] = out->rate[cells] = 0;
}

typedef struct {
  const generator_sample *sample;
  const double *values;
  visited_rows visited;
  bool cyclic;
  double *scratch, *out;
} column_job;

enum { SCRATCH_COLUMNS = 5 };

static void each_column(machine_task task, column_job job) {
  const int threads = machine_threads(job.sample->columns);
  job.scratch =
      workspace((size_t)threads * SCRATCH_COLUMNS * (size_t)job.sample->rows,
                sizeof(double));
  machine_run(task, &job, job.sample->columns, 40.0 * job.sample->rows);
}

static double *own_scratch(const column_job *job, int thread) {
  return job->scratch + (ptrdiff_t)thread * SCRATCH_COLUMNS * job->sample->rows;
}

void generator_potential(const generator_sample *sample, const double *drift,
                         double *potential) {
  potential[0] = 0;
  for (int i = 1; i < sample->rows; i++)
    potential[i] =
        potential[i - 1] - sample->spacing * (drift[i - 1] + drift[i]) / 2;
}

static void free_energy_task(const void *context, ptrdiff_t index, int thread) {
  const column_job *job = context;
  const int rows = job->sample->rows, last = job->visited.last;
  const double *log_variance = job->sample->log_variance + index * rows;
  double *energy = job->out + index * rows, *other = own_scratch(job, thread);
  for (int i = 0; i < rows; i++)
    other[i] = 2 * job->values[index * rows + i] * exp(-log_variance[i]);
  generator_potential(job->sample, other, energy);
  for (int i = 0; i < rows; i++)
    energy[i] += log_variance[i];

  /* On a circle the unvisited arc is filled in from both of its ends. */
  const double turn = energy[rows - 1] - energy[0];
  other[rows - 1] = energy[0];
  for (int i = rows - 2; i > last; i--)
    other[i] = fmax(other[i + 1], energy[i] - turn);
  for (int i = job->visited.first - 1; i >= 0; i--)
    energy[i] = fmax(energy[i], energy[i + 1]);
  for (int i = last + 1; i < rows; i++)
    energy[i] = fmax(energy[i], energy[i - 1]);
  for (int i = last + 1; job->visited.periodic && i < rows; i++)
    energy[i] = i < rows - 1 ? fmin(energy[i], other[i]) : other[i];
}

void generator_free_energy(const generator_sample *sample, const double *drift,
                           visited_rows visited, double *out) {
  each_column(free_energy_task,
              (column_job){sample, drift, visited, .out = out});
}

/* The log of the running trapezoid integral of exp(f), from the first row or,
 * if `way` is -1, from the last. Only the total is returned if `out` is NULL.
 * The sum is kept relative to the largest term, so that nothing overflows. */
static double log_integral(const generator_sample *sample, const double *f,
                           int way, double *out) {
  int i = way > 0 ? 0 : sample->rows - 1;
  double top = fmax(f[i], -1e300), sum = DBL_MIN, before = isfinite(f[i]);
  if (out)
    out[i] = -INFINITY;
  for (int step = 1; step < sample->rows; step++) {
    i += way;
    const bool rises = f[i] > top;
    const double ratio = exp(-fabs(f[i] - top)), now = rises ? 1 : ratio;
    if (rises) {
      top = f[i];
      sum *= ratio;
      before *= ratio;
    }
    sum += sample->spacing * (before + now) / 2;
    before = now;
    if (out)
      out[i] = top + log(sum);
  }
  return top + log(sum);
}

/* The log scale density is the free energy less log(sigma^2). Writes it, and
 * the logs of its integrals from the first row and to the last. */
static void scale_integrals(const column_job *job, ptrdiff_t index,
                            double *scale, double *below, double *above) {
  const ptrdiff_t rows = job->sample->rows;
  for (ptrdiff_t i = 0; i < rows; i++)
    scale[i] = job->values[index * rows + i] -
               job->sample->log_variance[index * rows + i];
  log_integral(job->sample, scale, 1, below);
  log_integral(job->sample, scale, -1, above);
}

/* A flux multiplies exp(-free energy) by the scale measure of the next turn. */
static void density_task(const void *context, ptrdiff_t index, int thread) {
  const column_job *job = context;
  const int rows = job->sample->rows;
  const double *energy = job->values + index * rows;
  double *density = job->out + index * rows, *scale = own_scratch(job, thread);
  double *below = scale + rows, *above = below + rows;
  const double turn = energy[rows - 1] - energy[0];
  if (job->cyclic)
    scale_integrals(job, index, scale, below, above);
  for (int i = 0; i < rows; i++)
    density[i] =
        (job->cyclic ? log_add(above[i], below[i] + turn) : 0) - energy[i];
  const double log_mass = log_integral(job->sample, density, 1, NULL);
  for (int i = 0; i < rows; i++)
    density[i] -= log_mass;
}

void generator_density(const generator_sample *sample,
                       const double *free_energy, bool flux, double *out) {
  each_column(density_task,
              (column_job){sample, free_energy, .cyclic = flux, .out = out});
}

/* By Green's function, whose terms are all positive. The speed density is
 * 2 exp(-free energy). A time too long for a number stays finite, so that it
 * can be interpolated. */
static void passage_task(const void *context, ptrdiff_t index, int thread) {
  const column_job *job = context;
  const int rows = job->sample->rows;
  const double *energy = job->values + index * rows;
  double *time = job->out + index * rows, *term = own_scratch(job, thread);
  double *below = term + rows, *above = below + rows;
  double *behind = above + rows, *ahead = behind + rows;
  scale_integrals(job, index, term, below, above);
  for (int i = 0; i < rows; i++) {
    below[i] = job->cyclic ? below[i] - above[0] : 0;
    term[i] = below[i] - energy[i];
  }
  log_integral(job->sample, term, 1, behind);
  for (int i = 0; i < rows; i++)
    term[i] = above[i] - energy[i];
  log_integral(job->sample, term, -1, ahead);
  for (int i = 0; i < rows; i++)
    time[i] = 2 * (exp(fmin(above[i] + behind[i], 700)) +
                   exp(fmin(below[i] + ahead[i], 700)));
}

void generator_passage(const generator_sample *sample,
                       const double *free_energy, bool both_ends, double *out) {
  each_column(passage_task, (column_job){sample, free_energy,
                                         .cyclic = both_ends, .out = out});
}

static void committor_task(const void *context, ptrdiff_t index, int thread) {
  const column_job *job = context;
  const int rows = job->sample->rows;
  double *scale = own_scratch(job, thread), *below = scale + rows;
  scale_integrals(job, index, scale, below, below + rows);
  for (int i = 0; i < rows; i++)
    job->out[index * rows + i] = exp(below[i] - below[rows - 1]);
}

void generator_committor(const generator_sample *sample,
                         const double *free_energy, double *out) {
  each_column(committor_task, (column_job){sample, free_energy, .out = out});
}
