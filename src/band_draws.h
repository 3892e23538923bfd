/* A band from the draws at each of its points. */
#ifndef SERIESBAYES_BAND_DRAWS_H
#define SERIESBAYES_BAND_DRAWS_H

/* The values that have these `ranks`, from 1, among the `size` in `x`. Takes
 * 2 * size numbers of scratch. Main thread only. */
void order_statistics(const double *x, int size, const double *ranks, int count,
                      double *scratch, double *out);

/* Raises each draw's `excess` to its distance from limits[1], over that of
 * limits[0] or limits[2] on its side. */
void band_excess(const double *x, int size, const double limits[3],
                 double *excess);

#endif
