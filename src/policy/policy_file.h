/* The parts of a DeschedulerPolicy, each read by a file of its own. */
#ifndef RESPREAD_POLICY_POLICY_FILE_H
#define RESPREAD_POLICY_POLICY_FILE_H

#include "reader.h"

/* A policy while it is read. `policy` comes first, so that its offsets serve for both. */
struct draft {
    struct policy policy;
    bool cure_pod_affinity;
    bool cure_preferred_pod_affinity;
};

/* policy_file.c */
struct draft draft_default(void);
/* For a namespace's policy, which inherits from `above`: one of the set's. */
struct draft draft_inheriting(const struct policy_set *set, const struct policy *above,
                              const char *namespace);
/* Reads a file over what `draft` holds, and gives its top level; `doc` is NULL if it is no policy.
 */
struct value draft_read(struct reader *reader, const char *bytes, size_t length,
                        struct draft *draft);

/* evictor.c */
extern const struct key evictor_keys[];
struct evictor evictor_default(void);
void evictor_read(struct value args, struct evictor *evictor);

/* strategy_args.c */
const struct key *strategy_keys(enum strategy_id id);
/* Whether descheduler runs it at the balance point, and not at deschedule. */
bool strategy_balances(enum strategy_id id);
/* False if the strategy could never run, which has been reported. `policy` gives the providers. */
bool strategy_read(struct value args, enum strategy_id id, const struct policy *policy,
                   struct strategy_config *config);
value_reader read_namespace_name;
value_reader read_namespaces; /* struct name_filter */

/* utilization_args.c */
extern const struct key low_utilization_keys[];
extern const struct key high_utilization_keys[];
bool utilization_check(struct value args, const struct policy *policy,
                       struct strategy_config *config);

/* profiles.c */
extern const struct key profile_keys[];
value_reader read_profiles; /* struct policy */
/* Whether any strategy may touch the namespace; or, for NULL, whether there is any strategy. */
bool profiles_reach(struct profiles profiles, const char *namespace);
/* Gives the profiles exactly those of respread's own strategies that the draft switches on. */
void profiles_apply_cures(struct arena *arena, struct draft *draft);

/* extension.c: what stands under `respread:` */
extern const struct key extension_keys[];

/* windows.c */
value_reader read_window; /* struct window */

/* legacy.c */
/* Reports a descheduler/v1alpha1 policy, with the same in today's format. */
void legacy_refuse(struct value top, struct value culprit);

/* tighten.c */
/* Takes back whatever a namespace's file, `top`, has set looser than the cluster's. */
void policy_tighten(struct value top, struct policy *own, const struct policy_set *set);
/* Gives `own` those settings of a tenant's, `asked`, that are known to be stricter than its own. */
void policy_adopt_stricter(struct value top, struct policy *own, struct policy *asked);

#endif
