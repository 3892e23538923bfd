/* The windows in which the starts of a table of law_field.h are followed. They
 * hold the bridges from the observed starts to the observed ends, and stay as
 * they are while the parameters change. */
#ifndef SERIESBAYES_WINDOWS_FIELD_H
#define SERIESBAYES_WINDOWS_FIELD_H

#include "law_field.h"

/* After field_set(): lays a table's `tiles` and `samples`, and lists the cells
 * that they cover. Main thread only. */
void windows_place(const field_law *law, field_table *table);

/* Sets a window's expansion from the rates of the table that is prepared. */
void windows_measure(const field_law *law, law_window *window);

#endif
