#include "machine.h"

#ifdef _OPENMP
#include <omp.h>
#endif
#include <stdlib.h>
#include <string.h>
#ifdef __linux__
#include <sys/mman.h>
#endif
#include <unistd.h>

#include <R_ext/Memory.h>
#include <R_ext/Utils.h>
#include <Rinternals.h>

static bool avx2;
static long loading_process;

void machine_init(void) {
  loading_process = (long)getpid();
#ifdef MACHINE_AVX2
  const char *allowed = getenv("SERIESBAYES_AVX2");
  avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         !(allowed && strcmp(allowed, "false") == 0);
#endif
}

bool machine_has_avx2(void) { return avx2; }

int machine_threads(ptrdiff_t tasks) {
  int threads = Rf_asInteger(Rf_GetOption1(Rf_install("seriesbayes.threads")));
  if (threads < 1)
    threads = 2;
#ifdef _OPENMP
  if (threads > omp_get_num_procs())
    threads = omp_get_num_procs();
#else
  threads = 1;
#endif
  /* OpenMP's thread pool does not survive a fork. */
  if (tasks < 2 || (long)getpid() != loading_process)
    return 1;
  return tasks < threads ? (int)tasks : threads;
}

static ptrdiff_t tasks_in(double nanoseconds, double cost) {
  return 1 + (ptrdiff_t)(nanoseconds / (cost + 1));
}

static void run_on(int threads, machine_task task, const void *context,
                   ptrdiff_t tasks, double cost) {
  const ptrdiff_t stride = threads * tasks_in(1e8, cost);
  for (ptrdiff_t first = 0; first < tasks; first += stride) {
    const ptrdiff_t end = first + stride < tasks ? first + stride : tasks;
#ifdef _OPENMP
    if (threads > 1) {
#pragma omp parallel for num_threads(threads)                                  \
    schedule(dynamic, tasks_in(2e4, cost))
      for (ptrdiff_t i = first; i < end; i++)
        task(context, i, omp_get_thread_num());
    } else
#endif
      for (ptrdiff_t i = first; i < end; i++)
        task(context, i, 0);
    R_CheckUserInterrupt();
  }
}

void machine_run(machine_task task, const void *context, ptrdiff_t tasks,
                 double cost) {
  const bool brief = cost * (double)tasks < 1.5e6;
  run_on(brief ? 1 : machine_threads(tasks), task, context, tasks, cost);
}

void machine_run_blas(machine_task task, const void *context, ptrdiff_t tasks,
                      double cost) {
  SEXP threaded = Rf_GetOption1(Rf_install("seriesbayes.threaded_blas"));
  if (Rf_asLogical(threaded) == 1)
    run_on(1, task, context, tasks, cost);
  else
    machine_run(task, context, tasks, cost);
}

int machine_parts(ptrdiff_t points) {
  if (points < 100000)
    return 1;
  if (points < 32000000)
    return points < 8000000 ? 2 : 4;
  return points < 256000000 ? 8 : MOST_PARTS;
}

enum { HUGE_PAGE = 1 << 21 };

typedef struct {
  char *start;
  size_t bytes;
} clear_job;

static void clear_task(const void *context, ptrdiff_t index, int thread) {
  (void)thread;
  const clear_job *job = context;
  const size_t first = (size_t)index * HUGE_PAGE, left = job->bytes - first;
  memset(job->start + first, 0, left < HUGE_PAGE ? left : HUGE_PAGE);
}

void *machine_clear(void *start, size_t bytes) {
  if (bytes < 4 * HUGE_PAGE)
    return bytes ? memset(start, 0, bytes) : start;
#ifdef MADV_HUGEPAGE
  /* Mapping it by small pages would take longer than most passes over it. */
  const size_t lead = HUGE_PAGE - (uintptr_t)start % HUGE_PAGE;
  madvise((char *)start + lead, (bytes - lead) / HUGE_PAGE * HUGE_PAGE,
          MADV_HUGEPAGE);
#endif
  machine_run(clear_task, &(clear_job){start, bytes},
              (ptrdiff_t)((bytes + HUGE_PAGE - 1) / HUGE_PAGE), 3e5);
  return start;
}

void *workspace(size_t count, size_t size) {
  const size_t bytes = count * size, line = 64;
  char *start = R_alloc(bytes + line, 1);
  return machine_clear(start + (line - (uintptr_t)start % line) % line, bytes);
}
