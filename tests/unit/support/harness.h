/* What every unit test includes. Each *_test.c is a program of its own that defines add_tests. */
#ifndef TESTS_HARNESS_H
#define TESTS_HARNESS_H

#include <check.h>

#include "respread/list.h"

void add_tests(TCase *tests);

/* Runs `test` once for each row of a table; the test finds its row at index _i. */
#define ADD_ROWS(tests, test, rows) tcase_add_loop_test(tests, test, 0, (int)COUNT_OF(rows))

#endif
