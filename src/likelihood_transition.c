#include "likelihood_transition.h"

#include <string.h>

#include <R_ext/BLAS.h>

/* Sums are kept by part, so that they do not depend on the threads. */
enum { PARTS = 4 };

/* The information neglects probabilities below exp(-information_depth), and the
 * likelihood those exp(-margin) times a wild observation's. */
static const double information_depth = 14, margin = 4;
/* One start stands for those within this many standard deviations of a move. */
static const double start_spacing = 0.75;

typedef struct {
  const move_lattice *data;
  observed_chain chain;
  ptrdiff_t *first; /* each cell's first entry */
  double *starts, *drift, *log_variance, total, noise;
} lattice_state;

typedef struct {
  double log_likelihood, outliers, *information;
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
  double outliers;
} transition;

static ptrdiff_t slope_count(const transition *t) {
  return 2 * t->now->chain.cells + 1;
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
  const int cells = s->chain.cells, drifts = t->model.drift_terms;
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
  for (int i = 0; i < s->chain.cells; i++) {
    const double peclet = 2 * s->data->process.width * s->drift[i];
    most = fmax(most, fmax(fabs(level + s->log_variance[i]),
                           s->starts[i] > 0 ? fabs(peclet) : 0));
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
  generator_fill(&process, &s->chain.rates);
  s->noise = noise_variance(t, data, x);
  t->now = s;
  return law_prepare(&s->chain, data->blur + s->noise, depth);
}

/* The probability of a move is `kept` times the chain's, plus `wild_end`, plus
 * `wild_start` times the number of starts in the cell where it ends. */
typedef struct {
  double kept, wild_end, wild_start;
} wild_mixture;

static wild_mixture mixture_at(const transition *t, int cell) {
  const lattice_state *s = t->now;
  const double anywhere = t->model.wild / s->chain.cells;
  const double expected = anywhere * s->total;
  const double wild = expected / (expected + s->starts[cell]);
  return (wild_mixture){(1 - wild) * (1 - t->model.wild), (1 - wild) * anywhere,
                        wild / s->total};
}

static double wild_part(const lattice_state *s, wild_mixture mixture, int end) {
  return mixture.wild_end +
         mixture.wild_start * s->starts[chain_wrap(end, s->chain.cells)];
}

/* Adds the log likelihood of one block's moves from one start, and writes its
 * slope in each probability. False if there are none. */
static bool score_start(const transition *t, const law_window *window, int lane,
                        int block, const lanes *seen, lanes *weight,
                        part_sums *out) {
  const lattice_state *s = t->now;
  const int cell = window->cell + lane;
  const wild_mixture mixture = mixture_at(t, cell);
  bool any = false;
  for (ptrdiff_t k = s->first[cell]; k < s->first[cell + 1]; k++) {
    if (s->data->block && (int)s->data->block[k] != block + 1)
      continue;
    any = true;
    const int move = (int)s->data->move[k];
    const int j = law_end(&s->chain, window, cell, move);
    const double count = s->data->count[k];
    const double own = j < 0 ? 0 : mixture.kept * fmax(seen[j].lane[lane], 0);
    const double probability = own + wild_part(s, mixture, cell + move);
    out->log_likelihood += count * log(probability);
    out->outliers += count * (own < probability / 2);
    if (own > 0)
      weight[j].lane[lane] += count * mixture.kept / probability;
  }
  return any;
}

static void score_window(const transition *t, const law_window *window,
                         const law_work *w, int block, part_sums *out) {
  const observed_chain *chain = &t->now->chain;
  lanes *weight = w->array[0], *by_up = w->array[1], *by_down = w->array[2];
  lanes *by_start = w->array[3], *spare = w->array[4];
  memset(weight, 0, (size_t)window->width * sizeof(lanes));
  bool any = false;
  for (int k = 0; k < window->starts; k++)
    any |= score_start(t, window, k, block, w->seen, weight, out);
  if (!any)
    return;
  chain_convolve(&w->window, chain->kernel, chain->reach, weight, spare);
  chain_backward(&w->window, &w->expansion, spare, by_up, by_down, by_start);
  if (t->model.noisy)
    chain_convolve(&w->window, chain->kernel_slope, chain->reach, w->law,
                   spare);
  double *slopes = out->slopes + block * slope_count(t);
  for (int j = 0; j < window->width; j++) {
    double up = 0, down = 0, blur = 0;
    for (int k = 0; k < LANES; k++) {
      up += by_up[j].lane[k];
      down += by_down[j].lane[k];
    }
    for (int k = 0; t->model.noisy && k < LANES; k++)
      blur += weight[j].lane[k] * spare[j].lane[k] +
              by_start[j].lane[k] * w->start_slope[j].lane[k];
    const int cell = chain_wrap(window->first + j, chain->cells);
    slopes[cell] += up;
    slopes[chain->cells + cell] += down;
    slopes[2 * chain->cells] += blur;
  }
}

static void score_part(const void *context, ptrdiff_t part, int thread) {
  const transition *t = context;
  part_sums *sums = t->parts + part;
  sums->log_likelihood = sums->outliers = 0;
  memset(sums->slopes, 0,
         (size_t)(t->model.blocks * slope_count(t)) * sizeof(double));
  for (ptrdiff_t k = part; k < t->count; k += PARTS) {
    const law_work w =
        law_forward(&t->now->chain, t->windows + k, &t->room, thread);
    for (int block = 0; block < t->model.blocks; block++)
      score_window(t, t->windows + k, &w, block, sums);
  }
}

/* From the slopes in the rates to those in the parameters. */
static void add_gradient(const transition *t, int block, double *gradient) {
  const ptrdiff_t first = block * slope_count(t);
  const lattice_state *s = t->now;
  const generator_rates *rates = &s->chain.rates;
  const int cells = s->chain.cells, drifts = t->model.drift_terms;
  const double weight = s->data->weight;
  double *by_drift = t->by_curve, *by_variance = by_drift + 2 * cells;
  double *by_centre =
      memset(by_variance + 2 * cells, 0, (size_t)cells * sizeof(double));
  for (int k = 0; k < 2 * cells; k++) {
    double by_log_rate = 0;
    for (int part = 0; part < PARTS; part++)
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
  for (int part = 0; t->model.noisy && part < PARTS; part++)
    gradient[t->directions] +=
        weight * s->noise * t->parts[part].slopes[first + 2 * cells];
}

static bool score(void *context, const double *x, double *log_likelihood,
                  double *gradient) {
  transition *t = context;
  const int terms = t->directions + t->model.noisy;
  memset(gradient, 0, (size_t)(terms * t->model.blocks) * sizeof(double));
  *log_likelihood = t->outliers = 0;
  for (lattice_state *s = t->lattices; s < t->lattices + t->model.count; s++) {
    const int cells = s->chain.cells;
    if (!set_rates(t, s, x, margin - log(t->model.wild / cells)))
      return false;
    t->count = 0;
    for (int cell = 0; cell < cells; cell++)
      if (s->starts[cell] > 0) {
        int starts = cells - cell < LANES ? cells - cell : LANES;
        while (s->starts[cell + starts - 1] == 0)
          starts--;
        t->windows[t->count++] = law_place(&s->chain, cell, starts);
        cell += starts - 1;
      }
    const double size =
        law_reserve(&t->room, t->windows, t->count, 0, t->model.largest);
    if (size == 0)
      return false;
    machine_run(score_part, t, PARTS, (2 + 4 * t->model.blocks) * size / PARTS);
    for (int block = 0; block < t->model.blocks; block++)
      add_gradient(t, block, gradient + block * terms);
    for (int part = 0; part < PARTS; part++) {
      *log_likelihood += s->data->weight * t->parts[part].log_likelihood;
      t->outliers += t->parts[part].outliers;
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
  const observed_chain *chain = &t->now->chain;
  const law_window *window = t->windows + index;
  const law_work w = law_forward(chain, window, &t->room, thread);
  const int order = t->directions + t->model.noisy, stride = t->padded + 1;
  lanes *up = w.array[0], *down = w.array[1], *change = w.array[2];
  lanes *seen = w.array[3];
  for (int first = 0; first < t->directions; first += LANES) {
    for (int j = -1; j <= window->width; j++) {
      const ptrdiff_t cell = chain_wrap(window->first + j, chain->cells);
      const double *slope = t->slopes + cell * t->padded + first;
      memcpy(up + j, slope, sizeof(lanes));
      memcpy(down + j, slope + chain->cells * t->padded, sizeof(lanes));
    }
    chain_tangent(&w.window, &w.expansion, up, down, change);
    chain_convolve(&w.window, chain->kernel, chain->reach, change, seen);
    for (ptrdiff_t j = 0; j < window->width; j++)
      memcpy(w.extra + j * stride + first, seen + j, sizeof(lanes));
  }
  chain_convolve(&w.window, chain->kernel_slope, chain->reach, w.law, change);

  int kept = 0;
  const wild_mixture mixture = mixture_at(t, window->cell);
  const double moves = t->moves[index], least = exp(3 - information_depth);
  for (int j = 0; j < window->width; j++) {
    const double own = mixture.kept * w.seen[j].lane[0];
    if (own < least)
      continue;
    double *row = w.extra + (ptrdiff_t)j * stride;
    row[t->directions] =
        t->now->noise * (w.seen[j].lane[1] + change[j].lane[0]);
    const double scale =
        mixture.kept *
        sqrt(moves / (own + wild_part(t->now, mixture, window->first + j)));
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
  for (int k = (int)part; k < t->count; k += PARTS)
    window_information(t, k, thread, t->parts[part].information);
}

/* The information varies smoothly with the start, so the occupied cell nearest
 * to the mean of a stretch of starts stands for all of them. */
static void place_representatives(transition *t) {
  const lattice_state *s = t->now;
  const double blur = s->data->blur + s->noise;
  t->count = 0;
  for (int first = 0, end = 0; first < s->chain.cells; first = end) {
    double distance = 0, moves = 0, sum = 0;
    do {
      const double resolution = s->chain.resolution[end];
      distance += resolution / sqrt(1 + 2 * blur * resolution * resolution);
      moves += s->starts[end];
      sum += s->starts[end] * end;
    } while (
        ++end < s->chain.cells && moves > 0 &&
        (end - first + 1 <= s->data->stretch[0] ||
         (end - first + 1 <= s->data->stretch[1] && distance < start_spacing)));
    int nearest = first;
    for (int i = first; i < end; i++)
      if (s->starts[i] > 0 &&
          fabs(i * moves - sum) < fabs(nearest * moves - sum))
        nearest = i;
    if (moves > 0) {
      t->moves[t->count] = moves;
      t->windows[t->count++] = law_place(&s->chain, nearest, 1);
    }
  }
}

static bool information(void *context, const double *x, double *matrix) {
  transition *t = context;
  const size_t order = (size_t)t->directions + t->model.noisy;
  for (int part = 0; part < PARTS; part++)
    memset(t->parts[part].information, 0, order * order * sizeof(double));
  for (lattice_state *s = t->lattices; s < t->lattices + t->model.count; s++) {
    if (!set_rates(t, s, x, information_depth))
      return false;
    place_representatives(t);
    const double size = law_reserve(&t->room, t->windows, t->count,
                                    t->padded + 1, t->model.largest);
    if (size == 0)
      return false;
    fill_slopes(t);
    machine_run_blas(information_part, t, PARTS, size * t->padded / 2 / PARTS);
  }
  double check = 0;
  for (size_t j = 0; j < order; j++)
    for (size_t i = 0; i <= j; i++) {
      double sum = 0;
      for (int part = 0; part < PARTS; part++)
        sum += t->parts[part].information[j * order + i];
      check += matrix[j * order + i] = matrix[i * order + j] = sum;
    }
  return isfinite(check);
}

static lattice_state start_lattice(const move_lattice *data, double noise) {
  const int cells = data->process.cells;
  double *numbers = workspace(6 * (size_t)cells, sizeof(double));
  lattice_state s = {data,
                     law_allocate(cells, data->process.periodic, data->wraps),
                     workspace((size_t)cells + 1, sizeof(ptrdiff_t)),
                     .starts = numbers,
                     .drift = numbers + cells,
                     .log_variance = numbers + 3 * cells};
  for (ptrdiff_t k = 0; k < data->entries; k++) {
    s.first[(int)data->from[k] + 1]++;
    s.starts[(int)data->from[k]] += data->count[k];
    s.total += data->count[k];
  }
  for (int i = 0; i < cells; i++)
    s.first[i + 1] += s.first[i];
  law_find_origins(&s.chain, s.starts, data->blur + noise);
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
    t->lattices[k] = start_lattice(data, noise_variance(t, data, start));
    if (!t->main || t->lattices[k].total > t->main->total)
      t->main = t->lattices + k;
    if ((size_t)data->process.cells > cells)
      cells = (size_t)data->process.cells;
  }
  const size_t terms = (size_t)t->directions + model->noisy;
  t->windows = workspace(cells, sizeof(law_window));
  t->moves = workspace(cells, sizeof(double));
  t->slopes = workspace(2 * cells * (size_t)t->padded, sizeof(double));
  t->by_curve = workspace(5 * cells, sizeof(double));
  t->parts = workspace(PARTS, sizeof(part_sums));
  for (int part = 0; part < PARTS; part++) {
    t->parts[part].slopes =
        workspace((2 * cells + 1) * (size_t)t->model.blocks, sizeof(double));
    t->parts[part].information = workspace(terms * terms, sizeof(double));
  }
  return (likelihood){(int)terms, t, score, information, largest_change};
}

transition_summary transition_summarise(const likelihood *model,
                                        const double *x) {
  const transition *t = model->context;
  double value, total = 0, squares = 0;
  score(model->context, x, &value,
        workspace((size_t)model->terms, sizeof(double)));
  const lattice_state *main = t->main;
  for (int k = 0; k < t->model.count; k++)
    total += t->lattices[k].total;
  for (int i = 0; i < main->chain.cells; i++)
    squares += main->starts[i] * pow(main->chain.rates.peclet[i], 2);
  return (transition_summary){t->outliers / total, sqrt(squares / main->total)};
}
