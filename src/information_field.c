#include "information_field.h"

#include <string.h>

#include <R_ext/BLAS.h>

#include "random.h"
#include "vectors.h"

/* The polynomials' degree, for one pass of LANES functions, two, and so on. */
enum { MOST_PASSES = 4 };
static const int degrees[MOST_PASSES] = {2, 3, 4, 5};

/* Less probable ends than this are neglected. */
static const double least_probability = 1e-5;

typedef struct {
  const field_law *law;
  const law_room *room;
  int passes;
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
  const double before = inner_product(f->ends, next, next);
  for (int k = 0; k < earlier; k++) {
    const double share = -inner_product(f->ends, function_at(f, k), next);
    F77_CALL(daxpy)(&f->ends, &share, function_at(f, k), &step, next, &step);
  }
  const double after = inner_product(f->ends, next, next);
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
  const law_window *window = law->now->samples.windows + index;
  const law_work work =
      law_forward(&law->now->chain, window, job->room, thread);
  const int terms = law->terms, rows = LANES;
  lanes *slopes = (lanes *)(sums + (ptrdiff_t)terms * terms);
  double *transposed = (double *)(slopes + terms);
  const int cell =
      lattice_cell(&law->model.shape, window->cell[0], window->cell[1]);
  const double weight =
      law->now->data->weight * law->now->sampled[index] *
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
  for (int k = (int)part; k < job->law->now->samples.count; k += COUNT_PARTS)
    add_start(job, k, thread, job->sums + (size_t)part * part_size(job->law));
}

bool field_information(field_law *law, law_room *room, double functions,
                       double *matrix) {
  const size_t terms = (size_t)law->terms;
  double total = 0, check = 0;
  for (int k = 0; k < law->model.count; k++)
    total += law->tables[k].counts.total;
  information_job job = {
      law, room, 0, workspace(COUNT_PARTS * part_size(law), sizeof(double))};
  for (field_table *table = law->tables; table < law->tables + law->model.count;
       table++) {
    const double each =
        functions * table->counts.total / total / table->samples.count;
    job.passes = (int)fmax(fmin(rint(each / LANES), MOST_PASSES), 1);
    const double size = field_prepare(law, table, &table->samples, room,
                                      job.passes * LANES + 5);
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
