#include "scores.h"

/* The law is resolved to about 1e-11. */
static const double depth = 25;

/* Neighbouring windows share a start, so that one holds both of a pair's. */
enum { SPAN = LANES - 1 };

typedef struct {
  const scored_pairs *pairs;
  line_chain chain;
  law_room room;
  const law_window *windows;
  const ptrdiff_t *head, *next; /* lists of each window's pairs, from 1 */
  double *out;
} score_job;

static double start_of(const scored_pairs *pairs, ptrdiff_t k) {
  const double cells = pairs->process.cells, from = pairs->from[k];
  return pairs->process.periodic ? from - cells * floor(from / cells)
                                 : fmin(fmax(from, 0), cells - 1);
}

static double mass_below(const lanes *total, int width, int lane,
                         double place) {
  place = fmin(fmax(place, 0), width);
  const int j = place < width ? (int)place : width - 1;
  const double before = total[j - 1].lane[lane];
  return (before + (place - j) * (total[j].lane[lane] - before)) /
         total[width - 1].lane[lane];
}

static void score_task(const void *context, ptrdiff_t index, int thread) {
  const score_job *job = context;
  const scored_pairs *p = job->pairs;
  const law_window *window = job->windows + index;
  const int cells = p->process.cells, width = window->box.width[0];
  const law_work w =
      law_forward(&job->chain.observed, window, &job->room, thread);
  lanes *total = w.array[0], square = {{{0}}};
  for (int k = 0; k < LANES; k++) {
    total[-1].lane[k] = 1e-300;
    for (int j = 0; j < width; j++) {
      const double mass = fmax(w.seen[j].lane[k], 0);
      total[j].lane[k] = total[j - 1].lane[k] + mass;
      if (p->observable) {
        const double change =
            p->observable[lattice_wrap(window->box.first[0] + j, cells)] -
            p->observable[lattice_wrap(window->cell[0] + k, cells)];
        square.lane[k] += mass * change * change;
      }
    }
    square.lane[k] /= total[width - 1].lane[k];
  }
  for (ptrdiff_t k = job->head[window->cell[0] / SPAN] - 1; k >= 0;
       k = job->next[k] - 1) {
    const double start = start_of(p, k), share = start - floor(start);
    const int lane = (int)start - window->cell[0];
    double end = start + p->move[k] + 0.5 - window->box.first[0];
    if (p->wraps)
      end -= cells * rint((end - width / 2.0) / cells);
    job->out[k] =
        p->observable
            ? (1 - share) * square.lane[lane] + share * square.lane[lane + 1]
            : (1 - share) * mass_below(total, width, lane, end - share) +
                  share * mass_below(total, width, lane + 1, end + 1 - share);
  }
}

void scores_fill(const scored_pairs *pairs, double *out) {
  generator process = pairs->process;
  const int blocks = process.cells / SPAN + 1;
  ptrdiff_t *head =
      workspace((size_t)(blocks + pairs->count), sizeof(ptrdiff_t));
  law_window *windows = workspace((size_t)blocks, sizeof(law_window));
  ptrdiff_t *next = head + blocks;
  score_job job = {pairs,
                   line_allocate(&process, pairs->wraps),
                   .windows = windows,
                   .head = head,
                   .next = next,
                   .out = out};
  job.chain.observed.origins = pairs->origins;
  for (ptrdiff_t k = 0; k < pairs->count; k++) {
    const int block = (int)start_of(pairs, k) / SPAN;
    next[k] = head[block];
    head[block] = k + 1;
    out[k] = NAN;
  }
  for (; process.time > 1e-100 * pairs->process.time; process.time /= 2) {
    if (!line_prepare(&job.chain, &process, pairs->blur, depth))
      continue;
    int count = 0;
    for (int block = 0; block < blocks; block++)
      if (head[block] > 0) {
        windows[count] = line_place(&job.chain, block * SPAN, LANES);
        windows[count].box.first[0] +=
            windows[count].box.ring[0] * pairs->centre;
        count++;
      }
    const double size = law_reserve(&job.room, &job.chain.observed, windows,
                                    count, 0, pairs->largest);
    if (size > 0) {
      machine_run(score_task, &job, count, 3 * size / count);
      return;
    }
  }
}
