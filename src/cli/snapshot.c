#include "respread/snapshot.h"

#include "cli.h"

int command_snapshot(const struct options *options)
{
    struct inputs inputs = {0};
    struct error error = {0};
    int code = inputs_load_cluster(options, &inputs);
    if (code == EXIT_DONE && !snapshot_write(inputs.store, inputs.now_ms, stdout, &error))
        code = cli_fail(&error);
    inputs_free(&inputs);
    return code;
}
