/* Reads policy files into settings.h, and a KubeSchedulerConfiguration into scheduler_config.h.
 *
 * A reader does not stop at the first problem: it collects them all in `struct problems`, each with
 * its file, line and column. A policy set belongs to one thread. */
#ifndef RESPREAD_POLICY_H
#define RESPREAD_POLICY_H

#include "respread/error.h"
#include "respread/scheduler_config.h"
#include "respread/settings.h"
#include "respread/store.h"

/* What `struct policy` gives as the file of the compiled-in policies/cluster.yaml. */
#define POLICY_BUILT_IN "(built-in)"

enum severity {
    SEVERITY_WARNING,
    SEVERITY_ERROR
};

struct file_problem {
    enum severity severity;
    const char *file;
    int line; /* from 1, or 0 for the file as a whole */
    int column;
    const char *message;
    const char *fix; /* lines of YAML to write instead, or NULL */
};

/* Ready when zeroed. With `strict`, every warning is recorded as an error. */
struct problems {
    bool strict;
    struct arena arena;
    struct VEC(struct file_problem) list; /* by file, in the order read; then by line */
    size_t errors;
    size_t warnings;
};

/* As "FILE:LINE:COLUMN: message". */
void problem_log(const struct file_problem *problem, const char *suffix);
void problems_log(const struct problems *problems);
void problems_free(struct problems *problems);

struct policy_paths {
    const char *file;          /* NULL for the compiled-in policy */
    const char *namespace_dir; /* may be NULL */
};

/* NULL if the cluster's policy has an error or the folder cannot be read. A namespace's file with
 * errors does not fail the set: that namespace's policy is `broken`, with mode off. */
struct policy_set *policy_set_load(struct policy_paths paths, struct problems *problems);
/* For when that has failed: the cluster's policy of `old`, with the namespaces' files as they are
 * now. NULL if the folder cannot be read. */
struct policy_set *policy_set_refresh_namespaces(const struct policy_set *old,
                                                 struct policy_paths paths);
void policy_set_free(struct policy_set *set);

/* The same from memory, one file at a time. `name` is for problems and reports. */
struct policy_set *policy_set_parse(const char *name, const char *bytes, size_t length,
                                    struct problems *problems);
void policy_set_parse_namespace(struct policy_set *set, const char *namespace, const char *name,
                                const char *bytes, size_t length, struct problems *problems);

/* A set that borrows all that `set` has, and can be added to while that stays as it is. */
NEVER_NULL struct policy_set *policy_set_borrow(const struct policy_set *set);
/* Under tenantPolicies, tightens each namespace's policy by the one that its team has in the store.
 * One with errors turns its namespace off. Call it once, after the namespaces' files are read. */
void policy_set_add_tenants(struct policy_set *set, const struct store *store);
/* The same for one namespace, from memory or from a file. */
void policy_set_parse_tenant(struct policy_set *set, const char *namespace, const char *name,
                             const char *bytes, size_t length, struct problems *problems);
void policy_set_load_tenant(struct policy_set *set, const char *namespace, const char *path,
                            struct problems *problems);
/* For an order, which has no file: the defaults with no strategy and no quiet time. It surges and
 * steers, and a new node is good at once. */
NEVER_NULL struct policy_set *policy_set_for_orders(void);
/* Adds a namespace's policy, in place of any that it has. */
void policy_set_put(struct policy_set *set, struct policy policy);

/* Sets each policy's `outside_window`. Call it before planning, and again before each wave. */
void policy_set_time(struct policy_set *set, int64_t now_ms);

/* Opens descheduler's feature gate EvictionsInBackground in every policy of the set. */
void policy_set_evict_in_background(struct policy_set *set);

/* A digest of the files' names and contents. Take it before loading; when a later one differs, the
 * files have changed. */
uint64_t policy_fingerprint(struct policy_paths paths);

/* Both give false if the file has an error. The result is in `arena`. */
MUST_CHECK bool scheduler_config_load(struct arena *arena, const char *path,
                                      struct scheduler_config *config, struct problems *problems);
MUST_CHECK bool scheduler_config_parse(struct arena *arena, const char *name, const char *bytes,
                                       size_t length, struct scheduler_config *config,
                                       struct problems *problems);

/* As the files spell them. */
const char *mode_name(enum mode mode);
const char *surge_mode_name(enum surge_mode mode);
const char *steering_name(enum steering steering);
const char *protection_name(enum protection protection);
const char *fit_strategy_name(enum fit_strategy strategy);
/* Sat,Sun 22:00-06:00 Europe/Berlin */
void window_describe(const struct window *window, struct buffer *out);

/* What each comes to, keyed as the files spell it and without what is unset. The lists are in
 * `arena`. policy_details has what policy_in_effect leaves out of a report. */
struct labels policy_details(const struct policy *policy, struct arena *arena);
struct labels evictor_details(const struct evictor *evictor, struct arena *arena);
struct labels strategy_details(const struct strategy_config *strategy, struct arena *arena);
struct labels scheduler_details(const struct scheduler_profile *profile, struct arena *arena);

/* A selector as kubectl's -l takes it: `a=b,c!=d,e in (f,g),!h,n>3`. The result is in `arena`, and
 * is not interned. An empty text selects everything. */
MUST_CHECK bool selector_parse(struct arena *arena, const char *text,
                               const struct selector **selector, struct error *error);

#endif
