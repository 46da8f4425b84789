/* What every Check program shares. */
#ifndef UMX_TESTS_SUITE_H
#define UMX_TESTS_SUITE_H

#include <check.h>

/** The program's suite; each test program defines it once. */
Suite *test_suite(void);

/** Makes a suite of one case from a NULL-terminated list of tests. */
Suite *suite_of(const char *name, const TTest *const *tests);

/** Prints @p reason and ends the program as skipped. Call it from test_suite(). */
_Noreturn void suite_skip(const char *reason);

#endif
