/* Reads the input as a saved plan. */
#include "fuzz.h"

#include "respread/saved_plan.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct saved_plan plan = {0};
    struct error error = {0};
    bool good = saved_plan_parse(&plan, "input", (const char *)data, size, &error);
    require(good || (error.kind == ERROR_INPUT && *error.text), "a refusal says why");
    EACH (order, plan.orders) {
        require(!good || order->command.steps.count, "a command has a step");
        EACH (step, order->command.steps)
            require(node_set_count(step->may_land)
                        ? node_set_has(step->may_land, step->expected_node)
                        : !step->expected_node,
                    "a step may land where it is expected to");
    }
    saved_plan_free(&plan);
    return 0;
}
