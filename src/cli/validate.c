#include "cli.h"
#include "respread/validation.h"

int command_validate(const struct options *options)
{
    struct arena arena = {0};
    struct problems problems = {.strict = options->strict};
    struct VEC(const char *) files = {0};
    if (options->policy.file || !options->arguments.count)
        VEC_PUSH(&arena, &files, options->policy.file);
    EACH (file, options->arguments)
        VEC_PUSH(&arena, &files, *file);

    struct validation validation = {.problems = &problems, .namespace = options->namespace};
    EACH (file, files) {
        struct policy_set *set =
            policy_set_load((struct policy_paths){*file, options->policy.namespace_dir}, &problems);
        if (set && options->tenant_policy)
            policy_set_load_tenant(set, options->namespace, options->tenant_policy, &problems);
        if (set)
            VEC_PUSH(&arena, &validation.sets, set);
    }
    if (options->scheduler_config &&
        scheduler_config_load(&arena, options->scheduler_config, &validation.scheduler, &problems))
        validation.scheduler_file = options->scheduler_config;

    struct error error = {0};
    int code = problems.errors ? EXIT_USAGE : EXIT_DONE;
    if (!(options->output == OUTPUT_JSON ? validation_json : validation_text)(&validation, stdout,
                                                                              &error))
        code = cli_fail(&error);
    EACH_POINTER (set, validation.sets)
        policy_set_free(set);
    problems_free(&problems);
    arena_free(&arena);
    return code;
}
