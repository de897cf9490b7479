/* What every unit test includes. */
#ifndef WP_UNIT_H
#define WP_UNIT_H

#include "../../lib/util/base.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

#define assert_contains(text, part)                                                                \
    do {                                                                                           \
        const char *whole_text = (text);                                                           \
                                                                                                   \
        if (strstr(whole_text, part) == NULL)                                                      \
            fail_msg("'%s' is not in: %s", part, whole_text);                                      \
    } while (0)

#define RUN_AS_TAP(tests)                                                                          \
    (cmocka_set_message_output(CM_OUTPUT_TAP), cmocka_run_group_tests(tests, NULL, NULL))

#endif
