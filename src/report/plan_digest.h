/* A plan, regrouped and counted for the three formats. A digest borrows from its report. */
#ifndef REPORT_PLAN_DIGEST_H
#define REPORT_PLAN_DIGEST_H

#include "respread/json_writer.h"
#include "respread/report.h"
#include "respread/terminal.h"

/* As cloud providers reckon it. */
#define HOURS_A_MONTH 730

/* Pods that are held just the same, by whichever strategies wanted them moved. */
struct held_group {
    struct VEC(const struct block *) blocks;
    struct VEC(const char *) steps;
    struct VEC(const char *) pods;
};
struct held_groups VEC(struct held_group *);

/* All that a plan says of one workload. */
struct section {
    const char *namespace;
    const char *workload;
    struct VEC(const struct violation *) violations;
    struct VEC(const struct move *) moves;
    struct VEC(const struct held *) held;
    size_t misses;
};

struct plan_digest {
    const struct plan_report *report;
    struct arena arena;
    struct VEC(struct section *) sections; /* misses, then moves, then the rest; each by name */
    size_t cured;
    size_t started; /* moves that were really begun */
    size_t evictions;
    size_t misses;
    size_t dark; /* moves that take a workload dark, or would */
    size_t outcomes[OUTCOME_COUNT];
    size_t held_pods; /* each once, though several rules may hold it */
    size_t held_by_reason[HOLD_REASON_COUNT];
    const char *cpu_freed; /* these two are quantities */
    const char *memory_freed;
    bool has_saving; /* some freed node has a price */
    double hourly_saving;
    const char *summary; /* a few sentences */
};

void plan_digest_init(struct plan_digest *digest, const struct plan_report *report);
void plan_digest_free(struct plan_digest *digest);
/* The section's held pods, each once. The result is in `arena`. */
struct held_groups section_group_held(const struct section *section, struct arena *arena);

void plan_write_text(struct plan_digest *digest, struct terminal *terminal);
/* The few lines that an order ends with, or for a dry run its moves. */
void order_write_text(struct plan_digest *digest, struct terminal *terminal);
/* "a1 -> b1, by surge", and whatever else there is to say of a move. */
void move_describe(const struct move *move, struct buffer *out);
/* The members of the report's object. */
void plan_write_json(struct plan_digest *digest, struct json_writer *json);

#endif
