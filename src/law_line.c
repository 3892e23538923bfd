#include "law_line.h"

#include "vectors.h"

line_chain line_allocate(const generator *process, bool wraps) {
  const int cells = process->cells;
  double *all = workspace(11 * (size_t)cells, sizeof(double));
  return (line_chain){
      law_allocate(lattice_line(cells, process->periodic), all, wraps),
      {all, all + 2 * cells, all + 4 * cells, all + 6 * cells},
      all + 8 * cells,
      all + 9 * cells,
      all + 10 * cells};
}

bool line_prepare(line_chain *line, const generator *process, double blur,
                  double depth) {
  const int cells = process->cells;
  const double *up = line->rates.rate, *down = up + cells;
  generator_fill(process, &line->rates);
  for (int i = 0; i < cells; i++) {
    if (!(up[i] + down[i] < 1e100))
      return false;
    /* Two more jumps allow for the heavy tail of a count of few. */
    line->resolution[i] = 1 / sqrt(up[i] + down[i] + 2);
    const bool wall = up[i] == 0 || down[i] == 0;
    line->velocity[i] = wall ? 0 : up[i] - down[i];
    line->barrier[i] = log(down[i + 1 < cells ? i + 1 : 0] / up[i]);
  }
  return law_prepare(&line->observed, (double[AXES]){blur, 0}, depth);
}

/* A move round a circle is followed for at most so many turns. */
enum { MOST_TURNS = 64 };

/* The last cell that the chain can reach from `cell`, going up or down. Either
 * it is too many standard deviations away, even with the drift's help or with
 * the fall in the free energy (Davies and Gaffney's bound), or the free energy
 * has risen too far. */
static int farthest(const line_chain *line, int cell, int way) {
  const observed_chain *chain = &line->observed;
  const int cells = chain->shape.cells[0];
  const int end = chain->shape.periodic[0]
                      ? cell + way * (chain->wraps ? 1 : MOST_TURNS) * cells
                      : (way > 0) * (cells - 1);
  const double deviations = sqrt(2 * chain->depth);
  double distance = 0, help = 0, rise = 0, net_rise = 0;
  for (; way * (end - cell) > 0; cell += way) {
    const int i = lattice_wrap(cell, cells);
    const double step = way * line->barrier[lattice_wrap(i - (way < 0), cells)];
    distance += line->resolution[i];
    help = larger(help, way * line->velocity[i] * line->resolution[i]);
    rise = larger(rise + step, 0);
    net_rise += step;
    if (distance > deviations + help ||
        distance * distance + net_rise > 2 * chain->depth ||
        (rise > chain->depth &&
         rise > chain->depth - 2 * log(line->resolution[i])))
      break;
  }
  return cell;
}

/* On one axis only a ring's flux is not the slope of a free energy. */
static void use_symmetry(const line_chain *line, law_window *window) {
  const int cells = line->observed.shape.cells[0], first = window->cell[0];
  double tilt = 0;
  for (int i = 0; window->box.ring[0] && i < cells; i++)
    tilt += line->barrier[i] / cells;
  double energy = 0, lowest = 0, start = -INFINITY;
  for (int j = 0; j < window->box.width[0]; j++) {
    const int cell = window->box.first[0] + j;
    if (cell >= first - 1 && cell <= first + window->starts)
      start = larger(start, energy);
    lowest = smaller(lowest, energy);
    energy += line->barrier[lattice_wrap(cell, cells)] - tilt;
  }
  law_use_symmetry(&line->observed, window, start - lowest,
                   window->rate * fabs(tilt) / 2);
}

law_window line_place(const line_chain *line, int cell, int starts) {
  const observed_chain *chain = &line->observed;
  const int cells = chain->shape.cells[0];
  /* The errors at the two ends add in quadrature. */
  const int error = (3 * chain->blur[0].reach + 3) / 4;
  law_window window = {{cell, 0}, {1, 0}, starts, LANES, .rate = 1e-12};
  window.box.width[1] = 1;
  law_bound(chain, &window, 0, farthest(line, cell - error, -1) - error,
            farthest(line, cell + starts - 1 + error, 1) + error);
  for (int j = 0; j < window.box.width[0]; j++) {
    const int i = lattice_wrap(window.box.first[0] + j, cells);
    const double rate = line->rates.rate[i] + line->rates.rate[cells + i];
    const double speed = fabs(line->velocity[i]);
    window.rate = rate > window.rate ? rate : window.rate;
    window.speed = speed > window.speed ? speed : window.speed;
  }
  use_symmetry(line, &window);
  return window;
}
