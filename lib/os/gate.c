/* A table in front of a table. The programs use it to learn which call a sandbox kills on, and the
 * tests to fail each call in turn. */
#include "os.h"

#define WP_GATED(result, name, parameters, arguments)                                              \
    static result gated_##name parameters                                                          \
    {                                                                                              \
        const struct wp_gate *gate = (const struct wp_gate *)os;                                   \
        int refusal = gate->admit(gate->data, WP_CALL_##name);                                     \
                                                                                                   \
        os = gate->inner;                                                                          \
        return refusal != 0 ? refusal : os->name arguments;                                        \
    }
WP_OS_CALLS(WP_GATED)

void wp_gate_init(struct wp_gate *gate, const struct wp_os *inner, wp_admit_fn *admit, void *data)
{
    gate->os.traits = inner->traits;
    gate->inner = inner;
    gate->admit = admit;
    gate->data = data;
#define WP_INSTALL(result, name, parameters, arguments) gate->os.name = gated_##name;
    WP_OS_CALLS(WP_INSTALL)
}
