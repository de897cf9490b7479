/* A table in front of a table. */
#include "os.h"

#define WP_INTERCEPTED(name, parameters, arguments)                                                \
    static int intercepted_##name parameters                                                       \
    {                                                                                              \
        const struct wp_interceptor *interceptor = (const struct wp_interceptor *)os;              \
        int refusal = interceptor->admit(interceptor->data, WP_CALL_##name);                       \
                                                                                                   \
        os = interceptor->inner;                                                                   \
        return refusal != 0 ? refusal : os->name arguments;                                        \
    }
WP_OS_CALLS(WP_INTERCEPTED)

void wp_intercept(struct wp_interceptor *interceptor, const struct wp_os *inner, wp_admit_fn *admit,
                  void *data)
{
    *interceptor = (struct wp_interceptor){*inner, inner, admit, data};
#define WP_INSTALL_INTERCEPTED(name, parameters, arguments)                                        \
    interceptor->os.name = intercepted_##name;
    WP_OS_CALLS(WP_INSTALL_INTERCEPTED)
}
