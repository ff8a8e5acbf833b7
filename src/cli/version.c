#include "cli.h"

/* The releases whose scheduler respread predicts, and whose policies and flags it reads. */
#define KUBERNETES_VERSION "1.34"
#define DESCHEDULER_VERSION "0.36"

int command_version(const struct options *options)
{
    struct buffer out = {0};
    if (options->output == OUTPUT_JSON)
        buffer_add_text(&out, "{\"version\": \"" RESPREAD_VERSION
                              "\", \"kubernetes\": \"" KUBERNETES_VERSION
                              "\", \"descheduler\": \"" DESCHEDULER_VERSION "\"}\n");
    else
        buffer_add_text(&out,
                        "respread " RESPREAD_VERSION "\n"
                        "predicts kube-scheduler " KUBERNETES_VERSION
                        "; reads the policies and flags of descheduler " DESCHEDULER_VERSION "\n");
    int code = cli_print(&out, EXIT_DONE);
    buffer_free(&out);
    return code;
}
