/* A program that links with the installed library. It sets the user's locale, as a server would. */
#include <walprobe.h>

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>

int main(void)
{
    walprobe *probe = NULL;
    char *text = NULL;
    int failed = setlocale(LC_ALL, "") == NULL || walprobe_new(&probe) < 0 ||
                 walprobe_run(probe, ".") < 0 || walprobe_format_report(probe, "json", &text) < 0 ||
                 printf("%s\"%.1f\"\n", text, 0.5) < 0;

    free(text);
    walprobe_free(probe);
    return failed;
}
