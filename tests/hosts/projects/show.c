/* Every host's program: prints the defaults that it was built with. */
#include "walprobe_config.h"

#include <stdio.h>

int main(void)
{
    return puts(WALPROBE_DEFAULT_SYNC_METHOD_NAME " " WALPROBE_DEFAULT_PREALLOC_METHOD_NAME) < 0;
}
