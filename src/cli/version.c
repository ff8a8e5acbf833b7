#include "cli.h"
#include "respread/json_value.h"

/* The releases whose scheduler respread predicts, and whose policies and flags it reads. */
#define KUBERNETES_RANGE "1.30 to 1.37"
#define KUBERNETES_VERSION "1.34" /* for a snapshot that names none */
#define DESCHEDULER_VERSION "0.36"

int command_version(const struct options *options)
{
    struct buffer out = {0};
    if (options->output == OUTPUT_JSON)
        json_value_write(json_pack("{ss ss ss}", "version", RESPREAD_VERSION, "kubernetes",
                                   KUBERNETES_VERSION, "descheduler", DESCHEDULER_VERSION),
                         0, &out);
    else
        buffer_add_text(&out, "respread " RESPREAD_VERSION "\n"
                              "predicts kube-scheduler " KUBERNETES_RANGE
                              "; reads the policies and flags of descheduler " DESCHEDULER_VERSION);
    buffer_add_text(&out, "\n");
    int code = cli_print(&out, EXIT_DONE);
    buffer_free(&out);
    return code;
}
