/* Keeps the history in a ConfigMap, so that it outlives the process. Where that fails it warns,
 * and the history goes on in memory. A zeroed state has no ConfigMap. Main thread only. */
#ifndef CONTROLLER_STATE_H
#define CONTROLLER_STATE_H

#include "respread/kube.h"
#include "respread/plan.h"

struct state {
    struct history history;

    struct kube *kube;
    struct arena arena;
    struct config_map map;  /* as last read or written */
    bool known;             /* it was read, and understood */
    bool changed;           /* the history has what the ConfigMap lacks */
    int64_t due_ms;         /* on the steady clock, when a change is next written */
    uint64_t nodes_version; /* the store's, for which `cordoned` was worked out */
    uint32_t cordoned;
    uint64_t warned; /* a digest of the last warning */
};

/* Borrows its arguments. With an empty `name` there is no ConfigMap. */
void state_init(struct state *state, struct kube *kube, const char *namespace, const char *name);
void state_free(struct state *state);

/* Takes over what another process, or an operator, has written since the last call. */
void state_load(struct state *state, int64_t now_ms);
/* Writes the history if it has changed: at once after a miss or state_hurry, and otherwise every
 * few seconds. False if it tried and failed. */
MUST_CHECK bool state_save(struct state *state, int64_t now_ms);
void state_hurry(struct state *state);

/* Notes which nodes are cordoned. It is cheap while they do not change. */
void state_see_nodes(struct state *state, const struct store *store,
                     const struct policy_set *policies, int64_t now_ms);
/* Forgets the namespaces in which a controller has created a pod again, and the replacements that
 * have come to no harm. */
void state_see_pods(struct state *state, const struct store *store, int64_t now_ms);

/* That the move's replacement is awaited, or with `failed` that it was not created. */
void state_await_creation(struct state *state, const struct store *store, const struct move *move,
                          bool failed, int64_t now_ms);
/* No replacement is awaited there any more. */
void state_end_waiting(struct state *state, const char *namespace);

void state_add_move(struct state *state, const struct move *move, int64_t now_ms);
/* As history_note_pod, for the move's workload and as of its start. */
void state_note_pod(struct state *state, const struct move *move, enum pod_note note,
                    const char *uid);
void state_add_success(struct state *state, const struct move *move, int64_t now_ms);
/* Returns when the back-off ends. */
int64_t state_add_miss(struct state *state, const struct move *move, int64_t now_ms);

#endif
