#include "law.h"

#include <stdlib.h>
#include <string.h>

#include <R_ext/Memory.h>

static double widest_blur(int cells) { return (double)cells * cells / 16; }

observed_chain law_allocate(lattice_shape shape, const double *rates,
                            bool wraps) {
  observed_chain chain = {shape, rates, wraps, .group = {1, 1}};
  for (int axis = 0; axis < AXES; axis++) {
    const int room = chain_room(widest_blur(shape.cells[axis]), 0);
    chain.blur[axis] = (law_blur){doubles(room), doubles(room), 0};
    chain.blur[axis].kernel[0] = 1;
  }
  return chain;
}

/* Less probable errors than this are always neglected. */
static const double least_error = 1e-9;

bool law_prepare(observed_chain *chain, const double blur[AXES], double depth) {
  chain->depth = depth;
  for (int axis = 0; axis < chain->shape.axes; axis++) {
    law_blur *own = chain->blur + axis;
    if (!(blur[axis] < widest_blur(chain->shape.cells[axis])))
      return false;
    own->reach =
        chain_blur(blur[axis], fmax(least_error, exp(-depth)), own->kernel) + 1;
    for (int d = 0; d <= own->reach; d++)
      own->slope[d] =
          (own->kernel[abs(d - 1)] + own->kernel[d + 1]) / 2 - own->kernel[d];
  }
  return true;
}

/* Blurs `values` over the whole lattice, in place. */
static void blur_lattice(const observed_chain *chain, double *values,
                         double *spare) {
  const lattice_shape *shape = &chain->shape;
  for (int axis = 0; axis < shape->axes; axis++) {
    const law_blur *blur = chain->blur + axis;
    const int along = axis ? shape->cells[0] : 1;
    const int across = axis ? 1 : shape->cells[0];
    const size_t bytes = (size_t)lattice_size(shape) * sizeof(double);
    memcpy(spare, values, bytes);
    memset(values, 0, bytes);
    for (int i = 0; i < shape->cells[axis]; i++)
      for (int d = -blur->reach; d <= blur->reach; d++) {
        const int from = lattice_fold(shape, axis, i + d) * along;
        for (int j = 0; j < shape->cells[1 - axis] * across; j += across)
          values[i * along + j] += blur->kernel[abs(d)] * spare[from + j];
      }
  }
}

/* With Nesterov's momentum in the logs, until a step gains less than this log
 * likelihood. A heavy error would take a thousand plain steps. */
enum { MOST_DECONVOLUTIONS = 120 };
static const double least_rise = 0.5;

void law_find_origins(observed_chain *chain, const double blur[AXES]) {
  const int cells = lattice_size(&chain->shape);
  const size_t bytes = (size_t)cells * sizeof(double);
  double *density = memcpy(doubles(cells), chain->observed, bytes);
  chain->origins = density;
  if (!law_prepare(chain, blur, INFINITY))
    return;
  const void *const kept = vmaxget();
  double *ratio = doubles(3 * cells), *spare = ratio + cells;
  double *last = memcpy(spare + cells, density, bytes), before = -INFINITY;
  /* An error within a cell leaves little to undo. */
  const int steps = fmax(blur[0], blur[1]) > 0.5 ? MOST_DECONVOLUTIONS : 3;
  for (int step = 0; step < steps; step++) {
    blur_lattice(chain, memcpy(ratio, density, bytes), spare);
    double log_likelihood = 0;
    for (int i = 0; i < cells; i++) {
      const double seen = chain->observed[i];
      log_likelihood += (seen > 0 ? seen * log(ratio[i]) : 0) - ratio[i];
      ratio[i] = seen > 0 ? seen / ratio[i] : 0;
    }
    if (!(log_likelihood > before + least_rise))
      break;
    before = log_likelihood;
    blur_lattice(chain, ratio, spare);
    for (int i = 0; i < cells; i++) {
      const double next = density[i] * ratio[i];
      density[i] =
          last[i] > 0 ? next * pow(next / last[i], step / (step + 3.0)) : 0;
      last[i] = next;
    }
  }
  memcpy(density, last, bytes);
  vmaxset(kept);
}

void law_bound(const observed_chain *chain, law_window *window, int axis,
               int first, int last) {
  const int cells = chain->shape.cells[axis];
  const bool periodic = chain->shape.periodic[axis];
  if (!periodic) {
    first = first > 0 ? first : 0;
    last = last < cells ? last : cells - 1;
  }
  const bool ring = periodic && chain->wraps && last - first + 1 >= cells;
  window->box.ring[axis] = ring;
  window->box.first[axis] = ring ? window->cell[axis] - cells / 2 : first;
  window->box.width[axis] = ring ? cells : last - first + 1;
}

/* Beyond this fall, rounding errors would show. */
static const double largest_fall = 30;

void law_use_symmetry(const observed_chain *chain, law_window *window,
                      double fall, double speed) {
  const double extra = sqrt(window->rate) *
                       (sqrt(2 * chain->depth + fall) - sqrt(2 * chain->depth));
  if (fall < largest_fall && speed + extra < window->speed) {
    window->speed = speed;
    window->fall = fall;
  }
}

/* Arrays of lanes beyond the history: the rates, the spare pair, the start's
 * slopes, the law twice, the weight, its slopes and the caller's. */
static int fixed_arrays(int axes) {
  return 6 + axes + 2 * (2 * axes - 1) + LAW_ARRAYS;
}

double law_reserve(law_room *room, const observed_chain *chain,
                   const law_window *windows, int count, int extra,
                   double largest) {
  const int axes = chain->shape.axes;
  double total = 0, most = 0;
  for (const law_window *w = windows; w < windows + count; w++) {
    if (!(w->rate < 1e9))
      return 0;
    const double cells = (double)chain_size(&w->box, axes);
    const int terms = chain_room(w->rate, w->speed);
    if (cells * terms > largest)
      return 0;
    total += cells * terms;
    most = fmax(
        most, terms + cells * (terms + fixed_arrays(axes) + extra / LANES + 2));
  }
  const size_t bytes = ((size_t)most + 1) * sizeof(lanes);
  if (bytes > room->each) {
    room->each = bytes + bytes / sizeof(lanes) / 4 * sizeof(lanes);
    /* Not zeroed, since much of it may never be touched. */
    room->start = R_alloc(
        room->each * (size_t)machine_threads(PTRDIFF_MAX) + sizeof(lanes), 1);
    room->start += sizeof(lanes) - (uintptr_t)room->start % sizeof(lanes);
  }
  return total;
}

static law_work lay_out(const observed_chain *chain, const law_window *window,
                        lanes *next) {
  const int axes = chain->shape.axes, jumps = 2 * lattice_ways(&chain->shape);
  const ptrdiff_t size = chain_size(&window->box, axes);
  const int margin = chain_margin(&window->box, axes);
  law_work work = {chain_expand(window->rate, window->speed,
                                exp(-chain->depth - 2 - window->fall / 2),
                                (double *)next),
                   .window = {chain->shape, window->box}};
  next += chain_room(window->rate, window->speed) / LANES + 1;
  work.window.stay = (double *)next + margin;
  for (int k = 0; k < jumps; k++)
    work.window.jump[k] = work.window.stay + (k + 1) * size;
  next += margin;
  for (int k = 0; k < 2; k++)
    work.window.spare[k] = next += size;
  for (int axis = 0; axis < axes; axis++)
    work.start_slope[axis] = next += size;
  work.law = next += size;
  work.seen = next += size;
  work.weight = next += size;
  for (int k = 0; k < jumps; k++)
    work.by_rate[k] = next += size;
  for (int k = 0; k < LAW_ARRAYS; k++)
    work.array[k] = next += size;
  work.window.history = next += size;
  work.extra = (double *)(next + (work.expansion.terms + 1) * size - margin);
  return work;
}

/* Adds this `share` of the law of the true start, given the observed cell, to a
 * lane, and likewise its slopes in the blurs. */
static void add_true_start(const observed_chain *chain, const law_work *work,
                           int lane, const int cell[AXES], double share) {
  const lattice_shape *shape = &chain->shape;
  const chain_box *box = &work->window.box;
  const law_blur *blur = chain->blur;
  double total = 1e-300, total_slope[AXES] = {0};
  for (int pass = 0; pass < 2; pass++)
    for (int e = -blur[1].reach; e <= blur[1].reach; e++) {
      const int line = lattice_fold(shape, 1, cell[1] + e);
      const int row = law_place(chain, box, 1, line);
      for (int d = -blur[0].reach; row >= 0 && d <= blur[0].reach; d++) {
        const int source = lattice_fold(shape, 0, cell[0] + d);
        const int i =
            law_place(chain, box, 0, shape->periodic[0] ? cell[0] + d : source);
        if (i < 0)
          continue;
        const double origin = chain->origins[line * shape->cells[0] + source];
        const double along = origin * blur[0].kernel[abs(d)];
        const double mass = along * blur[1].kernel[abs(e)];
        const double change[AXES] = {origin * blur[0].slope[abs(d)] *
                                         blur[1].kernel[abs(e)],
                                     along * blur[1].slope[abs(e)]};
        const int j = row * chain_stride(box) + i;
        if (pass == 0) {
          total += mass;
          total_slope[0] += change[0];
          total_slope[1] += change[1];
          continue;
        }
        const double scale = 1 / total;
        chain_start(&work->window)[j].lane[lane] += share * scale * mass;
        for (int axis = 0; axis < shape->axes; axis++)
          work->start_slope[axis][j].lane[lane] +=
              share * scale * (change[axis] - mass * scale * total_slope[axis]);
      }
    }
}

static void set_start(const observed_chain *chain, const law_window *window,
                      const law_work *work, int lane) {
  const int first[AXES] = {law_start(window, lane, 0),
                           law_start(window, lane, 1)};
  const int members = chain->group[0] * chain->group[1];
  if (members == 1) {
    add_true_start(chain, work, lane, first, 1);
    return;
  }
  double total = 0;
  for (int pass = 0; pass < 2; pass++)
    for (int k = 0; k < members; k++) {
      const int cell[AXES] = {first[0] + k % chain->group[0],
                              first[1] + k / chain->group[0]};
      if (cell[0] >= chain->shape.cells[0] || cell[1] >= chain->shape.cells[1])
        continue;
      const double starts =
          chain->observed[lattice_cell(&chain->shape, cell[0], cell[1])];
      if (pass == 0)
        total += starts;
      else if (starts > 0)
        add_true_start(chain, work, lane, cell, starts / total);
    }
}

/* Adds the error, or its slope in the blur of the axis `sloped` if that is not
 * AXES. */
static void blur_window(const observed_chain *chain, const law_work *work,
                        int sloped, const lanes *in, lanes *out) {
  for (int axis = 0; axis < chain->shape.axes; axis++) {
    const law_blur *blur = chain->blur + axis;
    lanes *to = axis == chain->shape.axes - 1 ? out : work->array[2];
    chain_convolve(&work->window, axis,
                   axis == sloped ? blur->slope : blur->kernel, blur->reach, in,
                   to);
    in = to;
  }
}

law_work law_forward(const observed_chain *chain, const law_window *window,
                     const law_room *room, int thread) {
  const law_work work = lay_out(
      chain, window, (lanes *)(room->start + (size_t)thread * room->each));
  lanes *start = chain_start(&work.window);
  chain_place(&work.window, &work.expansion, chain->rates);
  chain_clear(&work.window, start);
  for (int axis = 0; axis < chain->shape.axes; axis++)
    chain_clear(&work.window, work.start_slope[axis]);
  for (int k = 0; k < window->starts; k++)
    set_start(chain, window, &work, k);
  for (int j = 0; window->starts == 1 && j < window->box.width[0]; j++)
    start[j].lane[1] = work.start_slope[0][j].lane[0];
  chain_forward(&work.window, &work.expansion, work.law);
  blur_window(chain, &work, AXES, work.law, work.seen);
  return work;
}

void law_backward(const observed_chain *chain, const law_work *work,
                  lanes *by_blur) {
  const chain_box *box = &work->window.box;
  lanes *blurred = work->array[0], *by_start = work->array[1];
  chain_clear(&work->window, blurred);
  blur_window(chain, work, AXES, work->weight, blurred);
  chain_backward(&work->window, &work->expansion, blurred, work->by_rate,
                 by_start);
  for (int axis = 0; by_blur && axis < chain->shape.axes; axis++) {
    blur_window(chain, work, axis, work->law, blurred);
    by_blur[axis] = (lanes){{{0}}};
    for (int row = 0; row < box->width[1]; row++)
      for (int i = 0, j = row * chain_stride(box); i < box->width[0]; i++, j++)
        BOTH_HALVES by_blur[axis].half[h] +=
            work->weight[j].half[h] * blurred[j].half[h] +
            by_start[j].half[h] * work->start_slope[axis][j].half[h];
  }
}
