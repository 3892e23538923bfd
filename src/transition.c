#include "transition.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <R_ext/BLAS.h>

/* Sums are kept by part, so that they do not depend on the threads. */
enum { PARTS = 4, ARRAYS = 7 };

typedef struct {
  chain_window window;
  lanes *array[ARRAYS];
  double *rows;
} scratch;

typedef struct {
  const transition_model *model;
  chain_expansion expansion;
  const double *kernel, *kernel_slope; /* the error's law; slope in `blur` */
  int reach;
  double work;
  scratch *threads;
  const transition_design *design;
  transition_score *scores;
  double *informations;
} transition_job;

/* About two seconds. */
static const double most_work = 2e9;

/* Sets up for this many problems, `starts` of them side by side. */
static bool prepare(const transition_model *model, int starts, double problems,
                    transition_job *job) {
  job->model = model;
  /* The information ignores the rare moves on which the likelihood turns. */
  const double error = job->design ? 1e-8 : 1e-12;
  if (!chain_expand(model->up, model->down, model->cells, error,
                    &job->expansion))
    return false;
  job->kernel = chain_blur(model->blur, &job->reach);
  job->reach++;
  double *slope = workspace((size_t)job->reach + 1, sizeof(double));
  for (int d = 0; d <= job->reach; d++)
    slope[d] =
        (job->kernel[abs(d - 1)] + job->kernel[d + 1]) / 2 - job->kernel[d];
  job->kernel_slope = slope;

  const bool ring = model->wraps && model->rows + starts - 1 >= model->cells;
  const int width = ring ? model->cells : model->rows + starts - 1;
  job->work =
      (double)width * (job->expansion.terms + 3 * job->reach) * problems;
  if (job->work > most_work)
    return false;
  const int threads = machine_threads(PARTS);
  job->threads = workspace((size_t)threads, sizeof(scratch));
  for (int t = 0; t < threads; t++) {
    job->threads[t].window = chain_allocate(&job->expansion, width, ring);
    for (int k = 0; k < ARRAYS; k++)
      job->threads[t].array[k] = chain_array(width);
  }
  return true;
}

/* The true start given observed cell `cell`, which lies at `place` in the
 * window, and its slope in the blur. */
static void true_start(const transition_job *job, const chain_window *window,
                       int cell, int place, double *law, double *slope) {
  const transition_model *m = job->model;
  double total = 1e-300, total_slope = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int d = -job->reach; d <= job->reach; d++) {
      const int j =
          window->ring ? chain_wrap(place + d, window->width) : place + d;
      if (j < 0 || j >= window->width)
        continue;
      const double origin = m->origins[chain_wrap(cell + d, m->cells)];
      const double mass = origin * job->kernel[abs(d)];
      const double change = origin * job->kernel_slope[abs(d)];
      if (pass == 0) {
        total += mass;
        total_slope += change;
      } else {
        law[j * LANES] += mass / total;
        slope[j * LANES] += (change - mass / total * total_slope) / total;
      }
    }
}

static void empty(const chain_window *window, lanes *values) {
  memset(values, 0, (size_t)window->width * sizeof(lanes));
}

static double with_strays(const transition_model *m, double probability) {
  return (1 - m->stray) * fmax(probability, 0) + m->stray / m->cells;
}

/* Adds the log likelihood of the moves from one start, and writes its slope in
 * each probability. */
static void score_start(const transition_model *m, const chain_window *window,
                        int cell, int lane, const lanes *seen, lanes *weight,
                        transition_score *out) {
  const ptrdiff_t column = (ptrdiff_t)cell * m->rows;
  for (int row = 0; row < m->rows; row++) {
    const int j = chain_wrap(row + lane, window->width);
    const double count = m->counts[column + row];
    if (out->law)
      out->law[column + row] = fmax(seen[j].lane[lane], 0);
    if (count > 0) {
      const double probability = with_strays(m, seen[j].lane[lane]);
      out->log_likelihood += count * log(probability);
      weight[j].lane[lane] = count * (1 - m->stray) / probability;
      if (m->stray / m->cells > 0.9 * probability)
        out->strays += count;
    }
  }
}

static void score_block(const transition_job *job, const scratch *work,
                        int first, transition_score *out) {
  const transition_model *m = job->model;
  const chain_window *window = &work->window;
  const int used = m->cells - first < LANES ? m->cells - first : LANES;
  lanes *start_slope = work->array[0], *law = work->array[1];
  lanes *seen = work->array[2], *weight = work->array[3];
  lanes *by_up = work->array[4], *by_down = work->array[5];
  lanes *by_start = work->array[6];

  chain_place(window, &job->expansion, m->up, m->down, m->cells,
              first + m->lowest);
  empty(window, chain_start(window));
  empty(window, start_slope);
  empty(window, weight);
  for (int k = 0; k < used; k++)
    true_start(job, window, first + k, k - m->lowest,
               (double *)chain_start(window) + k, (double *)start_slope + k);
  chain_forward(window, &job->expansion, law);
  chain_convolve(window, job->kernel, job->reach, law, seen);
  for (int k = 0; k < used; k++)
    score_start(m, window, first + k, k, seen, weight, out);

  chain_convolve(window, job->kernel, job->reach, weight, seen);
  chain_backward(window, &job->expansion, seen, by_up, by_down, by_start);
  chain_convolve(window, job->kernel_slope, job->reach, law, seen);
  for (int j = 0; j < window->width; j++) {
    const int cell = chain_wrap(first + m->lowest + j, m->cells);
    double up = 0, down = 0, blur = 0;
    for (int k = 0; k < used; k++) {
      up += by_up[j].lane[k];
      down += by_down[j].lane[k];
      blur += weight[j].lane[k] * seen[j].lane[k] +
              by_start[j].lane[k] * start_slope[j].lane[k];
    }
    out->by_up[cell] += up;
    out->by_down[cell] += down;
    out->by_blur += blur;
  }
}

static bool is_occupied(const transition_model *m, int first) {
  for (int k = first; k < first + LANES && k < m->cells; k++)
    if (m->starts[k] > 0)
      return true;
  return false;
}

static void score_part(const void *context, ptrdiff_t part, int thread) {
  const transition_job *job = context;
  for (int first = (int)part * LANES; first < job->model->cells;
       first += PARTS * LANES)
    if (is_occupied(job->model, first))
      score_block(job, job->threads + thread, first, job->scores + part);
}

bool transition_likelihood(const transition_model *model,
                           transition_score *out) {
  transition_score parts[PARTS] = {{0}};
  transition_job job = {.scores = parts};
  double blocks = 0;
  for (int first = 0; first < model->cells; first += LANES)
    blocks += is_occupied(model, first);
  if (!prepare(model, LANES, blocks * LANES, &job))
    return false;
  out->work = job.work;
  for (int part = 0; part < PARTS; part++)
    parts[part] = (transition_score){
        .by_up = workspace((size_t)model->cells, sizeof(double)),
        .by_down = workspace((size_t)model->cells, sizeof(double)),
        .law = out->law};
  machine_run(score_part, &job, PARTS, job.work / PARTS);
  for (int part = 0; part < PARTS; part++) {
    out->log_likelihood += parts[part].log_likelihood;
    out->strays += parts[part].strays;
    out->by_blur += parts[part].by_blur;
    for (int i = 0; i < model->cells; i++) {
      out->by_up[i] += parts[part].by_up[i];
      out->by_down[i] += parts[part].by_down[i];
    }
  }
  return true;
}

/* Writes the slopes of one start's observed law along LANES directions. */
static void direction_slopes(const transition_job *job, const scratch *work,
                             int first_cell, int first_direction) {
  const transition_design *d = job->design;
  const chain_window *window = &work->window;
  const int cells = job->model->cells, left = d->directions - first_direction;
  const size_t used = left < LANES ? (size_t)left : LANES;
  lanes *up = work->array[3], *down = work->array[4];
  lanes *change = work->array[5], *seen = work->array[6];
  for (int j = -1; j <= window->width; j++) {
    const ptrdiff_t at =
        (ptrdiff_t)first_direction * cells + chain_wrap(first_cell + j, cells);
    for (int k = 0; k < LANES; k++) {
      up[j].lane[k] = k < left ? d->change_up[at + k * cells] : 0;
      down[j].lane[k] = k < left ? d->change_down[at + k * cells] : 0;
    }
  }
  chain_tangent(window, &job->expansion, up, down, change);
  chain_convolve(window, job->kernel, job->reach, change, seen);
  for (ptrdiff_t j = 0; j < window->width; j++)
    memcpy(work->rows + j * (d->directions + 1) + first_direction, seen[j].lane,
           used * sizeof(double));
}

static void group_information(const transition_job *job, const scratch *work,
                              int group, double *information) {
  const transition_model *m = job->model;
  const chain_window *window = &work->window;
  const int cell = (int)job->design->starts[group];
  const int order = job->design->directions + 1;
  lanes *law = work->array[0], *seen = work->array[1];
  lanes *by_blur = work->array[2];

  /* The second lane carries the start's slope in the blur. */
  chain_place(window, &job->expansion, m->up, m->down, m->cells,
              cell + m->lowest);
  empty(window, chain_start(window));
  true_start(job, window, cell, -m->lowest, (double *)chain_start(window),
             (double *)chain_start(window) + 1);
  chain_forward(window, &job->expansion, law);
  chain_convolve(window, job->kernel, job->reach, law, seen);
  chain_convolve(window, job->kernel_slope, job->reach, law, by_blur);
  for (int first = 0; first < order - 1; first += LANES)
    direction_slopes(job, work, cell + m->lowest, first);

  int kept = 0;
  const double moves = job->design->weights[group];
  for (ptrdiff_t j = 0; j < window->width; j++) {
    const double probability = seen[j].lane[0];
    if (probability < 1e-5 && moves * probability < 1e-2)
      continue;
    double *row = work->rows + j * order;
    row[order - 1] = seen[j].lane[1] + by_blur[j].lane[0];
    const double scale =
        (1 - m->stray) * sqrt(moves / with_strays(m, probability));
    for (int k = 0; k < order; k++)
      work->rows[(ptrdiff_t)kept * order + k] = scale * row[k];
    kept++;
  }
  const double one = 1;
  F77_CALL(dsyrk)
  ("U", "N", &order, &kept, &one, work->rows, &order, &one, information,
   &order FCONE FCONE);
}

static void information_part(const void *context, ptrdiff_t part, int thread) {
  const transition_job *job = context;
  const ptrdiff_t order = job->design->directions + 1;
  for (int group = (int)part; group < job->design->groups; group += PARTS)
    group_information(job, job->threads + thread, group,
                      job->informations + part * order * order);
}

bool transition_information(const transition_model *model,
                            const transition_design *design, double *out) {
  const size_t order = (size_t)design->directions + 1;
  transition_job job = {.design = design,
                        .informations =
                            workspace(PARTS * order * order, sizeof(double))};
  if (!prepare(model, 1, 0.5 * design->groups * (double)order, &job))
    return false;
  for (int t = machine_threads(PARTS) - 1; t >= 0; t--)
    job.threads[t].rows =
        workspace((size_t)job.threads[t].window.width * order, sizeof(double));
  machine_run(information_part, &job, PARTS, job.work / PARTS);
  for (size_t part = 0; part < PARTS; part++)
    for (size_t i = 0; i < order * order; i++)
      out[i] += job.informations[part * order * order + i];
  return true;
}

void transition_origins(const double *starts, int cells, double blur,
                        double *origins) {
  int reach;
  const double *kernel = chain_blur(blur, &reach);
  const chain_window ring = {.width = cells, .ring = true};
  lanes *density = chain_array(cells), *a = chain_array(cells);
  lanes *b = chain_array(cells);
  for (int i = 0; i < cells; i++)
    density[i].lane[0] = starts[i];
  for (int step = 0; step < (blur > 0.5 ? 40 : 4); step++) {
    chain_convolve(&ring, kernel, reach, density, a);
    for (int i = 0; i < cells; i++)
      a[i].lane[0] = starts[i] > 0 ? starts[i] / a[i].lane[0] : 0;
    chain_convolve(&ring, kernel, reach, a, b);
    for (int i = 0; i < cells; i++)
      density[i].lane[0] *= b[i].lane[0];
  }
  for (int i = 0; i < cells; i++)
    origins[i] = density[i].lane[0];
}
