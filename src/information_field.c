#include "information_field.h"

#include <string.h>

#include <R_ext/BLAS.h>
#include <R_ext/Memory.h>

#include "random.h"

/* The polynomials' degree, for one pass of LANES functions, two, and so on. */
enum { MOST_PASSES = 4 };
static const int degrees[MOST_PASSES] = {2, 3, 4, 5};

/* Less probable ends than this are neglected. */
static const double least_probability = 1e-6;

typedef struct {
  const field_law *law;
  const law_room *room;
  law_window *windows; /* each with one start in all its lanes */
  double *moves;       /* that each stands for */
  int count, passes;
  double *sums; /* for each part: a matrix, the slopes and their transpose */
} information_job;

static size_t part_size(const field_law *law) {
  const size_t terms = (size_t)law->terms;
  return terms * (terms + 2 * LANES);
}

/* Functions of the end, each times the root of its probability. */
typedef struct {
  int ends, count;
  double *element, *root, *place[AXES], *function;
} end_functions;

static double dot(int n, const double *a, const double *b) {
  const int step = 1;
  return F77_CALL(ddot)(&n, a, &step, b, &step);
}

static end_functions list_ends(const law_work *work) {
  const chain_box *box = &work->window.box;
  const ptrdiff_t room = chain_size(box, AXES);
  double *all = work->extra;
  end_functions f = {
      0, 0, all, all + room, {all + 2 * room, all + 3 * room}, all + 4 * room};
  double mean[AXES] = {0};
  for (int row = 0; row < box->width[1]; row++)
    for (int i = 0, j = row * chain_stride(box); i < box->width[0]; i++, j++) {
      const double probability = work->seen[j].lane[0];
      if (probability < least_probability)
        continue;
      f.element[f.ends] = j;
      f.root[f.ends] = sqrt(probability);
      mean[0] += probability * (f.place[0][f.ends] = i);
      mean[1] += probability * (f.place[1][f.ends++] = row);
    }
  for (int axis = 0; axis < AXES; axis++)
    for (int k = 0; k < f.ends; k++)
      f.place[axis][k] -= mean[axis];
  return f;
}

static double *function_at(const end_functions *f, int index) {
  return f->function + (ptrdiff_t)index * f->ends;
}

/* Takes the first `earlier` functions out of the next one, and keeps it. Its
 * length becomes 1 if `scale` is 0, and is otherwise multiplied by that. */
static void add_function(end_functions *f, int earlier, double scale) {
  const int step = 1;
  double *next = function_at(f, f->count++);
  const double before = dot(f->ends, next, next);
  for (int k = 0; k < earlier; k++) {
    const double share = -dot(f->ends, function_at(f, k), next);
    F77_CALL(daxpy)(&f->ends, &share, function_at(f, k), &step, next, &step);
  }
  const double after = dot(f->ends, next, next);
  if (scale == 0 && after > 1e-12 * before)
    scale = 1 / sqrt(after);
  F77_CALL(dscal)(&f->ends, &scale, next, &step);
}

/* The constant, and then passes times LANES functions. */
static void fill_functions(end_functions *f, int passes, uint64_t key) {
  memcpy(f->function, f->root, (size_t)f->ends * sizeof(double));
  add_function(f, 0, 0);
  for (int degree = 1; degree <= degrees[passes - 1]; degree++)
    for (int power = 0; power <= degree; power++) {
      const int last = power == degree;
      const double *lower = function_at(f, f->count - degree - last);
      double *next = function_at(f, f->count);
      for (int k = 0; k < f->ends; k++)
        next[k] = lower[k] * f->place[last][k];
      add_function(f, f->count, 0);
    }
  const int polynomials = f->count, signs = passes * LANES + 1 - polynomials;
  for (int k = 0; k < f->ends; k++) {
    const uint64_t bits =
        (uint64_t)(random_hash(key + (uint64_t)f->element[k]) * 0x1p32);
    for (int r = 0; r < signs; r++)
      function_at(f, polynomials + r)[k] = (bits >> r & 1) ? 1 : -1;
  }
  for (int r = 0; r < signs; r++)
    add_function(f, polynomials, 1 / sqrt(signs));
}

static void add_start(const information_job *job, int index, int thread,
                      double *sums) {
  const field_law *law = job->law;
  const law_window *window = job->windows + index;
  const law_work work =
      law_forward(&law->now->chain, window, job->room, thread);
  const int terms = law->terms, rows = LANES;
  lanes *slopes = (lanes *)(sums + (ptrdiff_t)terms * terms);
  double *transposed = (double *)(slopes + terms);
  const int cell =
      lattice_cell(&law->model.shape, window->cell[0], window->cell[1]);
  const double weight =
      law->now->data->weight * job->moves[index] *
      counts_mixture(&law->now->counts, &law->now->chain, cell).kept;
  end_functions f = list_ends(&work);
  fill_functions(&f, job->passes, (uint64_t)cell << 32);
  for (int pass = 0; pass < job->passes; pass++) {
    chain_clear(&work.window, work.weight);
    for (int k = 0; k < f.ends; k++) {
      const double scale = 1 / f.root[k];
      for (int r = 0; r < LANES; r++)
        work.weight[(int)f.element[k]].lane[r] =
            scale * function_at(&f, 1 + pass * LANES + r)[k];
    }
    memset(slopes, 0, (size_t)terms * sizeof(lanes));
    field_slopes(law, &work, slopes);
    for (int t = 0; t < terms; t++)
      for (int r = 0; r < LANES; r++)
        transposed[r * terms + t] = slopes[t].lane[r];
    const double one = 1;
    F77_CALL(dsyrk)
    ("U", "N", &terms, &rows, &weight, transposed, &terms, &one, sums,
     &terms FCONE FCONE);
  }
}

static void part_task(const void *context, ptrdiff_t part, int thread) {
  const information_job *job = context;
  for (int k = (int)part; k < job->count; k += COUNT_PARTS)
    add_start(job, k, thread, job->sums + (size_t)part * part_size(job->law));
}

/* The occupied group nearest to the mean of the starts in a stretch of groups
 * stands for all of them. Returns their number. */
static double representative(const field_table *table, const int corner[AXES],
                             int nearest[AXES]) {
  const lattice_shape *shape = &table->chain.shape;
  const int *group = table->data->group, *stretch = table->data->stretch;
  double moves = 0, sum[AXES] = {0}, least = INFINITY;
  for (int pass = 0; pass < 2; pass++)
    for (int k = 0; k < stretch[0] * stretch[1]; k++) {
      const int place[AXES] = {corner[0] + k % stretch[0] * group[0],
                               corner[1] + k / stretch[0] * group[1]};
      if (place[0] >= shape->cells[0] || place[1] >= shape->cells[1])
        continue;
      const double starts =
          table->counts.starts[lattice_cell(shape, place[0], place[1])];
      if (pass == 0) {
        moves += starts;
        for (int axis = 0; axis < AXES; axis++)
          sum[axis] += starts * place[axis];
        continue;
      }
      const double distance =
          hypot(place[0] * moves - sum[0], place[1] * moves - sum[1]);
      if (starts > 0 && distance < least) {
        least = distance;
        memcpy(nearest, place, sizeof place);
      }
    }
  return moves;
}

static void place_representatives(information_job *job) {
  const field_table *table = job->law->now;
  const int *cells = table->chain.shape.cells;
  const int *group = table->data->group, *stretch = table->data->stretch;
  job->count = 0;
  for (int line = 0; line < cells[1]; line += stretch[1] * group[1])
    for (int column = 0; column < cells[0]; column += stretch[0] * group[0]) {
      int start[AXES] = {0};
      const double moves = representative(table, (int[]){column, line}, start);
      if (moves == 0)
        continue;
      law_window window = table->windows[field_window_of(table, start)];
      memcpy(window.cell, start, sizeof start);
      window.spacing[0] = window.spacing[1] = 0;
      job->moves[job->count] = moves;
      job->windows[job->count++] = window;
    }
}

bool field_information(field_law *law, law_room *room, double functions,
                       double *matrix) {
  const size_t cells = (size_t)lattice_size(&law->model.shape);
  const size_t terms = (size_t)law->terms;
  double total = 0, check = 0;
  for (int k = 0; k < law->model.count; k++)
    total += law->tables[k].counts.total;
  information_job job = {
      law, room, workspace(cells, sizeof(law_window)),
      workspace(cells, sizeof(double)),
      .sums = workspace(COUNT_PARTS * part_size(law), sizeof(double))};
  for (field_table *table = law->tables; table < law->tables + law->model.count;
       table++) {
    if (!field_prepare(law, table))
      return false;
    place_representatives(&job);
    const double share = functions * table->counts.total / total;
    job.passes = (int)fmin(ceil(share / (job.count * LANES)), MOST_PASSES);
    const double size = law_reserve(room, &table->chain, job.windows, job.count,
                                    job.passes * LANES + 5, law->model.largest);
    if (size == 0)
      return false;
    machine_run_blas(part_task, &job, COUNT_PARTS,
                     20 * size * job.passes / COUNT_PARTS);
  }
  for (size_t j = 0; j < terms; j++)
    for (size_t i = 0; i <= j; i++) {
      double sum = 0;
      for (size_t part = 0; part < COUNT_PARTS; part++)
        sum += job.sums[part * part_size(law) + j * terms + i];
      check += matrix[j * terms + i] = matrix[i * terms + j] = sum;
    }
  return isfinite(check);
}
