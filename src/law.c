#include "law.h"

#include <stdlib.h>
#include <string.h>

#include <R_ext/Memory.h>

static double *numbers(int count) {
  return workspace((size_t)count, sizeof(double));
}

static double widest_blur(int cells) { return (double)cells * cells / 16; }

observed_chain law_allocate(int cells, bool periodic, bool wraps) {
  const int room = chain_room(widest_blur(cells), 0);
  double *all = numbers(11 * cells + 2 * room);
  return (observed_chain){
      cells,
      periodic,
      wraps,
      .rates = {all, all + 2 * cells, all + 4 * cells, all + 6 * cells},
      .resolution = all + 8 * cells,
      .velocity = all + 9 * cells,
      .barrier = all + 10 * cells,
      .kernel = all + 11 * cells,
      .kernel_slope = all + 11 * cells + room};
}

bool law_prepare(observed_chain *chain, double blur, double depth) {
  const int cells = chain->cells;
  const double *up = chain->rates.rate, *down = up + cells;
  if (!(blur < widest_blur(cells)))
    return false;
  for (int i = 0; i < cells; i++) {
    if (!(up[i] + down[i] < 1e100))
      return false;
    /* Two more jumps allow for the heavy tail of a count of few. */
    chain->resolution[i] = 1 / sqrt(up[i] + down[i] + 2);
    const bool wall = up[i] == 0 || down[i] == 0;
    chain->velocity[i] = wall ? 0 : up[i] - down[i];
    chain->barrier[i] = log(down[i + 1 < cells ? i + 1 : 0] / up[i]);
  }
  chain->depth = depth;
  chain->reach = chain_blur(blur, chain->kernel) + 1;
  const double *kernel = chain->kernel;
  for (int d = 0; d <= chain->reach; d++)
    chain->kernel_slope[d] =
        (kernel[abs(d - 1)] + kernel[d + 1]) / 2 - kernel[d];
  return true;
}

static void convolve(const observed_chain *chain, const double *kernel,
                     int reach, const double *in, double *out) {
  for (int i = 0; i < chain->cells; i++) {
    out[i] = kernel[0] * in[i];
    for (int d = 1; d <= reach; d++)
      out[i] +=
          kernel[d] * (in[law_fold(chain, i - d)] + in[law_fold(chain, i + d)]);
  }
}

void law_find_origins(observed_chain *chain, const double *starts,
                      double blur) {
  const int cells = chain->cells;
  blur = fmin(blur, widest_blur(cells));
  double *kernel = numbers(chain_room(blur, 0)), *density = numbers(3 * cells);
  double *ratio = density + cells, *factor = ratio + cells;
  const int reach = chain_blur(blur, kernel);
  memcpy(density, starts, (size_t)cells * sizeof(double));
  /* An error within a cell leaves little to undo. */
  for (int step = 0; step < (blur > 0.5 ? 40 : 4); step++) {
    convolve(chain, kernel, reach, density, ratio);
    for (int i = 0; i < cells; i++)
      ratio[i] = starts[i] > 0 ? starts[i] / ratio[i] : 0;
    convolve(chain, kernel, reach, ratio, factor);
    for (int i = 0; i < cells; i++)
      density[i] *= factor[i];
  }
  chain->origins = density;
}

/* The last cell that the chain can reach from `cell`, going up or down. Either
 * it is too many standard deviations away even with the drift's help, or the
 * free energy has risen too far. */
static int farthest(const observed_chain *chain, int cell, int way) {
  const int cells = chain->cells;
  const int end = chain->periodic ? cell + way * (chain->wraps ? 1 : 64) * cells
                                  : (way > 0) * (cells - 1);
  const double deviations = sqrt(2 * chain->depth);
  double distance = 0, help = 0, rise = 0;
  for (; way * (end - cell) > 0; cell += way) {
    const int i = chain_wrap(cell, cells);
    distance += chain->resolution[i];
    help = fmax(help, way * chain->velocity[i] * chain->resolution[i]);
    rise =
        fmax(rise + way * chain->barrier[chain_wrap(i - (way < 0), cells)], 0);
    if (distance > deviations + help ||
        (rise > chain->depth &&
         rise > chain->depth - 2 * log(chain->resolution[i])))
      break;
  }
  return cell;
}

/* The expansion needs a term for each cell that the drift can carry the chain.
 * But the free energy's part of the drift is a similarity transformation: it
 * leaves the spectrum alone, and magnifies errors by exp(fall / 2), where the
 * free energy falls by `fall` from a start. Only a ring's flux then counts as
 * speed. Beyond this fall, rounding errors would show. */
static const double largest_fall = 30;

static void use_symmetry(const observed_chain *chain, law_window *window) {
  double tilt = 0;
  for (int i = 0; window->ring && i < chain->cells; i++)
    tilt += chain->barrier[i] / chain->cells;
  double energy = 0, lowest = 0, start = -INFINITY;
  for (int j = 0; j < window->width; j++) {
    const int cell = window->first + j;
    if (cell >= window->cell - 1 && cell <= window->cell + window->starts)
      start = fmax(start, energy);
    lowest = fmin(lowest, energy);
    energy += chain->barrier[chain_wrap(cell, chain->cells)] - tilt;
  }
  const double fall = start - lowest, speed = window->rate * fabs(tilt) / 2;
  const double extra = sqrt(window->rate) *
                       (sqrt(2 * chain->depth + fall) - sqrt(2 * chain->depth));
  if (fall < largest_fall && speed + extra < window->speed) {
    window->speed = speed;
    window->fall = fall;
  }
}

law_window law_place(const observed_chain *chain, int cell, int starts) {
  const int cells = chain->cells;
  /* The errors at the two ends add in quadrature. */
  const int error = (3 * chain->reach + 3) / 4;
  int first = farthest(chain, cell - error, -1) - error;
  int last = farthest(chain, cell + starts - 1 + error, 1) + error;
  if (!chain->periodic) {
    first = first > 0 ? first : 0;
    last = last < cells ? last : cells - 1;
  }
  const bool ring = chain->wraps && last - first + 1 >= cells;
  law_window window = {cell,
                       starts,
                       ring ? cell - cells / 2 : first,
                       ring ? cells : last - first + 1,
                       ring,
                       1e-12,
                       0,
                       0};
  for (int j = 0; j < window.width; j++) {
    const int i = chain_wrap(window.first + j, cells);
    const double rate = chain->rates.rate[i] + chain->rates.rate[cells + i];
    const double speed = fabs(chain->velocity[i]);
    window.rate = rate > window.rate ? rate : window.rate;
    window.speed = speed > window.speed ? speed : window.speed;
  }
  use_symmetry(chain, &window);
  return window;
}

double law_size(const law_window *window) {
  if (window->rate > 1e9)
    return INFINITY;
  return (window->width + 2.0) * chain_room(window->rate, window->speed);
}

/* Rows of lanes beyond the history: the rates, the spare pair, the start's
 * slope, the law twice, and the caller's. */
enum { FIXED_ROWS = 6 + LAW_ARRAYS };

double law_reserve(law_room *room, const law_window *windows, int count,
                   int extra, double largest) {
  double total = 0, most = 0;
  for (int k = 0; k < count; k++) {
    const double size = law_size(windows + k), row = windows[k].width + 2;
    if (size > largest)
      return 0;
    total += size;
    most =
        fmax(most, size + size / row + row * (FIXED_ROWS + extra / LANES + 1));
  }
  const size_t bytes = ((size_t)most + 1) * sizeof(lanes);
  if (bytes > room->each) {
    room->each = 2 * bytes;
    /* Not zeroed, since much of it may never be touched. */
    room->start = R_alloc(
        room->each * (size_t)machine_threads(PTRDIFF_MAX) + sizeof(lanes), 1);
    room->start += sizeof(lanes) - (uintptr_t)room->start % sizeof(lanes);
  }
  return total;
}

static law_work lay_out(const observed_chain *chain, const law_window *window,
                        lanes *next) {
  const ptrdiff_t row = window->width + 2;
  const int terms = chain_room(window->rate, window->speed);
  law_work work = {.expansion =
                       chain_expand(window->rate, window->speed,
                                    exp(-chain->depth - 2 - window->fall / 2),
                                    (double *)next)};
  next += terms / LANES + 1;
  double *rates = (double *)next + 1;
  work.window = (chain_window){
      window->width,
      window->ring,
      {!chain->periodic && window->first == 0,
       !chain->periodic && window->first + window->width == chain->cells},
      rates,
      rates + row,
      rates + 2 * row,
      next + FIXED_ROWS * row + 1,
      {next + row + 1, next + 2 * row + 1}};
  work.start_slope = next + 3 * row + 1;
  work.law = next + 4 * row + 1;
  work.seen = next + 5 * row + 1;
  for (int k = 0; k < LAW_ARRAYS; k++)
    work.array[k] = next + (6 + k) * row + 1;
  work.extra = (double *)(next + (FIXED_ROWS + work.expansion.terms + 1) * row);
  return work;
}

/* The true start given the observed cell, and its slope in the blur. Both
 * arrays have a stride of LANES. */
static void true_start(const observed_chain *chain, const law_window *window,
                       int cell, double *law, double *slope) {
  double total = 1e-300, total_slope = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int d = -chain->reach; d <= chain->reach; d++) {
      const int source = law_fold(chain, cell + d);
      const int j =
          law_end(chain, window, cell, chain->periodic ? d : source - cell);
      if (j < 0)
        continue;
      const double origin = chain->origins[source];
      const double mass = origin * chain->kernel[abs(d)];
      const double change = origin * chain->kernel_slope[abs(d)];
      if (pass == 0) {
        total += mass;
        total_slope += change;
      } else {
        law[j * LANES] += mass / total;
        slope[j * LANES] += (change - mass / total * total_slope) / total;
      }
    }
}

law_work law_forward(const observed_chain *chain, const law_window *window,
                     const law_room *room, int thread) {
  const law_work work = lay_out(
      chain, window, (lanes *)(room->start + (size_t)thread * room->each));
  const size_t bytes = (size_t)window->width * sizeof(lanes);
  chain_place(&work.window, &work.expansion, chain->rates.rate,
              chain->rates.rate + chain->cells, chain->cells, window->first);
  lanes *start = memset(chain_start(&work.window), 0, bytes);
  memset(work.start_slope, 0, bytes);
  for (int k = 0; k < window->starts; k++)
    true_start(chain, window, window->cell + k, (double *)start + k,
               (double *)work.start_slope + k);
  for (int j = 0; window->starts == 1 && j < window->width; j++)
    start[j].lane[1] = work.start_slope[j].lane[0];
  chain_forward(&work.window, &work.expansion, work.law);
  chain_convolve(&work.window, chain->kernel, chain->reach, work.law,
                 work.seen);
  return work;
}
