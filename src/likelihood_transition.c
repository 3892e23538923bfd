#include "likelihood_transition.h"

#include <string.h>

#include <R_ext/BLAS.h>

#include "kept_information.h"

/* The information neglects probabilities below exp(-information_depth), and the
 * likelihood those exp(-margin) times a wild observation's. */
static const double information_depth = 14, margin = 4;
/* The information stands while a move's law changes by less than this
 * Kullback-Leibler divergence, and no curve by more than `steady_change`. It is
 * then right to about 3%. */
static const double steady_divergence = 2e-4, steady_change = 0.03;

/* One start stands for those within this many standard deviations of a move. */
static const double start_spacing = 0.75;

typedef struct {
  const move_lattice *data;
  line_chain chain;
  count_table table;
  int cells;
  double *drift, *log_variance, noise;
} lattice_state;

typedef struct {
  count_sums counts;
  double *information;
  double *slopes; /* for each block: in each rate, and in the blur */
} part_sums;

typedef struct {
  transition_model model;
  int directions, padded;               /* the parameters that move the rates */
  lattice_state *lattices, *now, *main; /* the main one has the most moves */
  law_room room;
  law_window *windows;
  int count;
  double *moves, *slopes, *by_curve;
  part_sums *parts;
  double total;             /* the moves, with their weights */
  double outliers, *scored; /* in the last score, and its parameters */
  kept_information kept;
} transition;

static ptrdiff_t slope_count(const transition *t) {
  return 2 * t->now->cells + 1;
}

static void multiply(const char *transposed, int rows, int columns,
                     const double *matrix, const double *vector, double factor,
                     double *sum) {
  const double one = 1;
  const int step = 1;
  if (columns > 0)
    F77_CALL(dgemv)
  (transposed, &rows, &columns, &factor, matrix, &rows, vector, &step, &one,
   sum, &step FCONE);
}

static double noise_variance(const transition *t, const move_lattice *data,
                             const double *x) {
  return data->noise * (t->model.noisy ? exp(x[t->directions]) : 1);
}

/* `known` may be NULL for none. */
static void set_curves(const transition *t, const lattice_state *s,
                       const double *x, const double *known) {
  const int cells = s->cells, drifts = t->model.drift_terms;
  memset(s->drift, 0, 2 * (size_t)cells * sizeof(double));
  for (int k = 0; k < 3 * cells; k++)
    s->log_variance[k] = known ? known[k] : 0;
  multiply("N", 2 * cells, drifts, s->data->drift_design, x, 1, s->drift);
  multiply("N", 3 * cells, t->model.sigma_terms, s->data->sigma_design,
           x + drifts + t->model.timed, 1, s->log_variance);
}

/* Of the Peclet number where there are data, and of any log variance. */
static double largest_change(void *context, const double *step) {
  const transition *t = context;
  const lattice_state *s = t->main;
  const double level = t->model.timed ? step[t->model.drift_terms] : 0;
  double most = t->model.noisy ? fabs(step[t->directions]) : 0;
  set_curves(t, s, step, NULL);
  for (int i = 0; i < s->cells; i++) {
    const double peclet = 2 * s->data->process.width * s->drift[i];
    most = fmax(most, fmax(fabs(level + s->log_variance[i]),
                           s->table.starts[i] > 0 ? fabs(peclet) : 0));
  }
  return most;
}

static bool set_rates(transition *t, lattice_state *s, const double *x,
                      double depth) {
  const move_lattice *data = s->data;
  const int drifts = t->model.drift_terms;
  set_curves(t, s, x, data->known);
  generator process = data->process;
  process.drift = s->drift;
  process.log_variance = s->log_variance;
  process.time *= t->model.timed ? exp(x[drifts]) : 1;
  s->noise = noise_variance(t, data, x);
  t->now = s;
  return line_prepare(&s->chain, &process, data->blur + s->noise, depth);
}

static void score_window(const transition *t, const law_window *window,
                         const law_work *w, int block, part_sums *out) {
  const observed_chain *chain = &t->now->chain.observed;
  const int cells = t->now->cells;
  if (!counts_score(&t->now->table, chain, window, w, block, &out->counts))
    return;
  lanes by_blur = {{{0}}};
  law_backward(chain, w, t->model.noisy ? &by_blur : NULL);
  double *slopes = out->slopes + block * slope_count(t);
  for (int j = 0; j < window->box.width[0]; j++) {
    const int cell = lattice_wrap(window->box.first[0] + j, cells);
    slopes[cell] += lanes_sum(w->by_rate[0] + j);
    slopes[cells + cell] += lanes_sum(w->by_rate[1] + j);
  }
  slopes[2 * cells] += lanes_sum(&by_blur);
}

static void score_part(const void *context, ptrdiff_t part, int thread) {
  const transition *t = context;
  part_sums *sums = t->parts + part;
  sums->counts = (count_sums){0, 0};
  memset(sums->slopes, 0,
         (size_t)(t->model.blocks * slope_count(t)) * sizeof(double));
  for (ptrdiff_t k = part; k < t->count; k += COUNT_PARTS) {
    const law_work w =
        law_forward(&t->now->chain.observed, t->windows + k, &t->room, thread);
    for (int block = 0; block < t->model.blocks; block++)
      score_window(t, t->windows + k, &w, block, sums);
  }
}

/* From the slopes in the rates to those in the parameters. */
static void add_gradient(const transition *t, int block, double *gradient) {
  const ptrdiff_t first = block * slope_count(t);
  const lattice_state *s = t->now;
  const generator_rates *rates = &s->chain.rates;
  const int cells = s->cells, drifts = t->model.drift_terms;
  const double weight = s->data->weight;
  double *by_drift = t->by_curve, *by_variance = by_drift + 2 * cells;
  double *by_centre =
      memset(by_variance + 2 * cells, 0, (size_t)cells * sizeof(double));
  for (int k = 0; k < 2 * cells; k++) {
    double by_log_rate = 0;
    for (int part = 0; part < COUNT_PARTS; part++)
      by_log_rate += t->parts[part].slopes[first + k] * rates->rate[k];
    by_drift[k] = by_log_rate * rates->by_drift[k];
    by_variance[k] = by_log_rate * rates->by_log_variance[k];
    by_centre[k < cells ? k : k - cells] += by_log_rate;
    if (t->model.timed)
      gradient[drifts] += weight * by_log_rate;
  }
  multiply("T", 2 * cells, drifts, s->data->drift_design, by_drift, weight,
           gradient);
  multiply("T", 3 * cells, t->model.sigma_terms, s->data->sigma_design,
           by_variance, weight, gradient + drifts + t->model.timed);
  for (int part = 0; t->model.noisy && part < COUNT_PARTS; part++)
    gradient[t->directions] +=
        weight * s->noise * t->parts[part].slopes[first + 2 * cells];
}

static bool score(void *context, const double *x, double *log_likelihood,
                  double *gradient) {
  transition *t = context;
  const int terms = t->directions + t->model.noisy;
  memset(gradient, 0, (size_t)(terms * t->model.blocks) * sizeof(double));
  *log_likelihood = t->outliers = 0;
  memcpy(t->scored, x, (size_t)terms * sizeof(double));
  for (lattice_state *s = t->lattices; s < t->lattices + t->model.count; s++) {
    const int cells = s->cells;
    if (!set_rates(t, s, x, margin - log(t->model.wild / cells)))
      return false;
    t->count = 0;
    for (int cell = 0; cell < cells; cell++)
      if (s->table.starts[cell] > 0) {
        int starts = cells - cell < LANES ? cells - cell : LANES;
        while (s->table.starts[cell + starts - 1] == 0)
          starts--;
        t->windows[t->count++] = line_place(&s->chain, cell, starts);
        cell += starts - 1;
      }
    const double size = law_reserve(&t->room, &s->chain.observed, t->windows,
                                    t->count, 0, t->model.largest);
    if (size == 0)
      return false;
    machine_run(score_part, t, COUNT_PARTS,
                (2 + 4 * t->model.blocks) * size / COUNT_PARTS);
    for (int block = 0; block < t->model.blocks; block++)
      add_gradient(t, block, gradient + block * terms);
    for (int part = 0; part < COUNT_PARTS; part++) {
      *log_likelihood += s->data->weight * t->parts[part].counts.log_likelihood;
      t->outliers += t->parts[part].counts.outliers;
    }
  }
  double check = *log_likelihood;
  for (int j = 0; j < terms; j++)
    check += gradient[j];
  return isfinite(check);
}

/* The slope of each rate along each direction, a row of `padded` for a rate. */
static void fill_slopes(const transition *t) {
  const move_lattice *data = t->now->data;
  const generator_rates *rates = &t->now->chain.rates;
  const ptrdiff_t cells = data->process.cells;
  for (ptrdiff_t k = 0; k < 2 * cells; k++) {
    double *slope = t->slopes + k * t->padded;
    const double rate = rates->rate[k];
    for (int j = 0; j < t->model.drift_terms; j++)
      *slope++ =
          rate * rates->by_drift[k] * data->drift_design[j * 2 * cells + k];
    if (t->model.timed)
      *slope++ = rate;
    for (int j = 0; j < t->model.sigma_terms; j++) {
      const double *design = data->sigma_design + j * 3 * cells;
      *slope++ = rate * (design[2 * cells + k % cells] +
                         rates->by_log_variance[k] * design[k]);
    }
  }
}

/* Adds the information of the moves that one start stands for. */
static void window_information(const transition *t, int index, int thread,
                               double *information) {
  const observed_chain *chain = &t->now->chain.observed;
  const law_blur *blur = chain->blur;
  const law_window *window = t->windows + index;
  const law_work w = law_forward(chain, window, &t->room, thread);
  const int order = t->directions + t->model.noisy, stride = t->padded + 1;
  lanes *up = w.array[0], *down = w.array[1], *change = w.array[2];
  lanes *seen = w.array[3];
  for (int first = 0; first < t->directions; first += LANES) {
    for (int j = -1; j <= window->box.width[0]; j++) {
      const ptrdiff_t cell =
          lattice_wrap(window->box.first[0] + j, t->now->cells);
      const double *slope = t->slopes + cell * t->padded + first;
      memcpy(up + j, slope, sizeof(lanes));
      memcpy(down + j, slope + t->now->cells * t->padded, sizeof(lanes));
    }
    chain_tangent(&w.window, &w.expansion, up, down, change);
    chain_convolve(&w.window, 0, blur->kernel, blur->reach, change, seen);
    for (ptrdiff_t j = 0; j < window->box.width[0]; j++)
      memcpy(w.extra + j * stride + first, seen + j, sizeof(lanes));
  }
  chain_convolve(&w.window, 0, blur->slope, blur->reach, w.law, change);

  int kept = 0;
  const wild_mixture mixture =
      counts_mixture(&t->now->table, chain, window->cell[0]);
  const double moves = t->moves[index], least = exp(3 - information_depth);
  for (int j = 0; j < window->box.width[0]; j++) {
    const double own = mixture.kept * w.seen[j].lane[0];
    if (own < least)
      continue;
    double *row = w.extra + (ptrdiff_t)j * stride;
    row[t->directions] =
        t->now->noise * (w.seen[j].lane[1] + change[j].lane[0]);
    const int end[AXES] = {window->box.first[0] + j, 0};
    const double scale =
        mixture.kept * sqrt(moves / (own + counts_wild(chain, mixture, end)));
    for (int k = 0; k < order; k++)
      w.extra[(ptrdiff_t)kept * stride + k] = scale * row[k];
    kept++;
  }
  const double one = 1;
  F77_CALL(dsyrk)
  ("U", "N", &order, &kept, &t->now->data->weight, w.extra, &stride, &one,
   information, &order FCONE FCONE);
}

static void information_part(const void *context, ptrdiff_t part, int thread) {
  const transition *t = context;
  for (int k = (int)part; k < t->count; k += COUNT_PARTS)
    window_information(t, k, thread, t->parts[part].information);
}

/* The information varies smoothly with the start, so the occupied cell nearest
 * to the mean of a stretch of starts stands for all of them. */
static void place_representatives(transition *t) {
  const lattice_state *s = t->now;
  const double blur = s->data->blur + s->noise;
  t->count = 0;
  for (int first = 0, end = 0; first < s->cells; first = end) {
    double distance = 0, moves = 0, sum = 0;
    do {
      const double resolution = s->chain.resolution[end];
      distance += resolution / sqrt(1 + 2 * blur * resolution * resolution);
      moves += s->table.starts[end];
      sum += s->table.starts[end] * end;
    } while (
        ++end < s->cells && moves > 0 &&
        (end - first + 1 <= s->data->stretch[0] ||
         (end - first + 1 <= s->data->stretch[1] && distance < start_spacing)));
    int nearest = first;
    for (int i = first; i < end; i++)
      if (s->table.starts[i] > 0 &&
          fabs(i * moves - sum) < fabs(nearest * moves - sum))
        nearest = i;
    if (moves > 0) {
      t->moves[t->count] = moves;
      t->windows[t->count++] = line_place(&s->chain, nearest, 1);
    }
  }
}

static bool information(void *context, const double *x, double *matrix) {
  transition *t = context;
  const size_t order = (size_t)t->directions + t->model.noisy;
  if (kept_stands(&t->kept, x, steady_divergence * t->total, matrix) &&
      largest_change(t, t->kept.step) < steady_change)
    return true;
  for (int part = 0; part < COUNT_PARTS; part++)
    memset(t->parts[part].information, 0, order * order * sizeof(double));
  for (lattice_state *s = t->lattices; s < t->lattices + t->model.count; s++) {
    if (!set_rates(t, s, x, information_depth))
      return false;
    place_representatives(t);
    const double size = law_reserve(&t->room, &s->chain.observed, t->windows,
                                    t->count, t->padded + 1, t->model.largest);
    if (size == 0)
      return false;
    fill_slopes(t);
    machine_run_blas(information_part, t, COUNT_PARTS,
                     size * t->padded / 2 / COUNT_PARTS);
  }
  double check = 0;
  for (size_t j = 0; j < order; j++)
    for (size_t i = 0; i <= j; i++) {
      double sum = 0;
      for (int part = 0; part < COUNT_PARTS; part++)
        sum += t->parts[part].information[j * order + i];
      check += matrix[j * order + i] = matrix[i * order + j] = sum;
    }
  if (isfinite(check))
    kept_store(&t->kept, x, matrix);
  return isfinite(check);
}

static lattice_state start_lattice(const move_lattice *data, double wild,
                                   double noise) {
  const int cells = data->process.cells;
  double *numbers = workspace(5 * (size_t)cells, sizeof(double));
  lattice_state s = {data,
                     line_allocate(&data->process, data->wraps),
                     counts_index(data->moves, cells, wild),
                     cells,
                     .drift = numbers,
                     .log_variance = numbers + 2 * cells};
  s.chain.observed.observed =
      data->smooth_starts ? data->smooth_starts : s.table.starts;
  law_find_origins(&s.chain.observed, (double[AXES]){data->blur + noise, 0});
  s.chain.observed.observed = s.table.starts;
  return s;
}

likelihood transition_likelihood(const transition_model *model,
                                 const double *start) {
  transition *t = workspace(1, sizeof(transition));
  t->model = *model;
  t->directions = model->drift_terms + model->timed + model->sigma_terms;
  t->padded = (t->directions + LANES - 1) / LANES * LANES;
  t->lattices = workspace((size_t)model->count, sizeof(lattice_state));
  size_t cells = 0;
  for (int k = 0; k < model->count; k++) {
    const move_lattice *data = model->lattices + k;
    t->lattices[k] =
        start_lattice(data, model->wild, noise_variance(t, data, start));
    if (!t->main || t->lattices[k].table.total > t->main->table.total)
      t->main = t->lattices + k;
    t->total += data->weight * t->lattices[k].table.total;
    if ((size_t)data->process.cells > cells)
      cells = (size_t)data->process.cells;
  }
  const size_t terms = (size_t)t->directions + model->noisy;
  t->scored = doubles((ptrdiff_t)terms);
  t->kept = kept_allocate((int)terms);
  t->windows = workspace(cells, sizeof(law_window));
  t->moves = workspace(cells, sizeof(double));
  t->slopes = workspace(2 * cells * (size_t)t->padded, sizeof(double));
  t->by_curve = workspace(5 * cells, sizeof(double));
  t->parts = workspace(COUNT_PARTS, sizeof(part_sums));
  for (int part = 0; part < COUNT_PARTS; part++) {
    t->parts[part].slopes =
        workspace((2 * cells + 1) * (size_t)t->model.blocks, sizeof(double));
    t->parts[part].information = workspace(terms * terms, sizeof(double));
  }
  return (likelihood){(int)terms, t, score, information, largest_change};
}

transition_summary transition_summarise(const likelihood *model,
                                        const double *x) {
  transition *t = model->context;
  double value, total = 0, squares = 0;
  if (memcmp(x, t->scored, (size_t)model->terms * sizeof(double)) != 0)
    score(t, x, &value, doubles(model->terms));
  set_rates(t, t->main, x, information_depth);
  const lattice_state *main = t->main;
  for (int k = 0; k < t->model.count; k++)
    total += t->lattices[k].table.total;
  for (int i = 0; i < main->cells; i++)
    squares += main->table.starts[i] * pow(main->chain.rates.peclet[i], 2);
  return (transition_summary){t->outliers / total,
                              sqrt(squares / main->table.total)};
}
