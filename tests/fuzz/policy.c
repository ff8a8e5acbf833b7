/* Reads the input as a cluster's policy, a namespace's and as a scheduler's configuration. */
#include "fuzz.h"

#include "respread/policy.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char plain[] = "{apiVersion: descheduler/v1alpha2, kind: DeschedulerPolicy}";
    const char *bytes = (const char *)data;
    struct problems problems = {0};
    struct policy_set *set = policy_set_parse("input", bytes, size, &problems);
    require((set == NULL) == (problems.errors > 0), "a policy is refused exactly for its errors");
    if (!set) {
        problems_free(&problems);
        problems = (struct problems){0};
        set = policy_set_parse("plain", plain, sizeof plain - 1, &problems);
    }
    require(set != NULL, "the plain policy loads");
    policy_set_parse_namespace(set, "shop", "shop.yaml", bytes, size, &problems);
    policy_set_time(set, INT64_C(1700000000000));
    policy_set_free(set);

    struct arena arena = {0};
    struct scheduler_config config = {0};
    if (!scheduler_config_parse(&arena, "input", bytes, size, &config, &problems))
        require(problems.errors > 0, "a refusal says why");
    arena_free(&arena);
    problems_free(&problems);
    return 0;
}
