/* The inside of a planner, shared by the files of src/plan.
 *
 *   view.c      the cluster as the planner sees it: with pending pods and moves in flight placed
 *   queue.c     those pending pods
 *   agenda.c    which problem is next, and which of its pods
 *   judge.c     the five rules of the promise for one pod, through:
 *     protections.c  allowed       brakes.c  affordable      owners.c  replaced
 *     landing.c      placed and better, with sampling.c, and excuse.c to say why not
 *   wave.c      which moves can be in flight together
 *   flights.c   what became of them
 *   record.c    the plan, as reports show it */
#ifndef PLAN_PLANNER_H
#define PLAN_PLANNER_H

#include "respread/bitset.h"
#include "respread/clock.h"
#include "respread/plan.h"
#include "respread/strategy.h"

/* Why a pod may not go; zeroed if it may. */
struct hold {
    enum hold_reason reason;
    bool passing;        /* it will lift once moves in flight have settled */
    bool anywhere;       /* it would be the same for a replica on another node */
    bool borrowed;       /* the message was written for another pod */
    const char *message; /* NULL unless the planner is explaining */
};

/* The nodes' names by index. Views share one for as long as no node comes or goes. */
struct roster {
    const char **names;
    int count;
};

struct resource_room {
    const char *resource;
    int64_t request;
    int64_t spare;       /* how much more could be taken without spoiling the prediction */
    int64_t least_spare; /* and without closing any node */
    int64_t taken;       /* by other moves, at most */
};

/* A prediction, and what it rests on. */
struct landing {
    struct pod_info *heir; /* the replacement, in the view that made the prediction */
    int node;              /* the one that the view assumes, or NO_NODE */
    enum certainty certainty;
    bool for_autoscaler;

    /* Bitsets of nodes */
    uint64_t *feasible;
    uint64_t *good;    /* feasible, and better */
    uint64_t *best;    /* the good ones that the scheduler may pick */
    uint64_t *crowded; /* those that other pods' leaving might open */

    /* The least that each total falls by. Only worked out where candidates are compared. */
    int64_t gain[RANK_UTILIZATION];

    int64_t *behind;       /* by node: points short of the best good one; NULL under sampling */
    bool contested;        /* some feasible node is not good, so that scores matter */
    int64_t margin;        /* by how many points the good nodes win */
    int64_t shift;         /* how many of those the other moves may have taken away */
    double points_per_cpu; /* the most that a millicore, or a byte, can shift a score */
    double points_per_byte;
    int64_t rounding_points;
    struct VEC(struct resource_room) rooms;
    double spare_cpu_milli; /* on all good nodes together, after this pod */
    double spare_memory_bytes;
    double spare_pods;
    bool depends_on_load;
    bool has_ports;
    bool has_volumes;
};

/* A move, from its planning until both its pods have been accounted for. */
struct flight {
    struct move *move;
    struct arena arena; /* for the landing; freed once the flight is over */
    struct landing landing;
    const struct roster *roster;
    struct pod heir_pod;
    struct pod_info *old; /* in the current view, or NULL */
    int source;
    int64_t cpu_milli; /* the pod's size, as scores see it */
    int64_t memory_bytes;
    const struct budget *budget; /* the version that allowed it, or NULL */
    const char *heir_uid;
    const uint64_t *better; /* a bitset of every node that would be, feasible or not */

    bool predicted; /* there is a replacement to wait for */
    bool settled;   /* it has its outcome */
    bool open;      /* the replacement has no node yet */
    bool leaving;   /* the evicted pod is still there */
};
struct flights VEC(struct flight *);

/* A violation, for as long as the cycle lasts. */
struct record {
    struct violation violation; /* first, so that a move's violation leads back here */
    const struct pod *bearer;
    enum spread_action action;
    struct map tired; /* rule to the round in which it last had nothing to offer */
    bool emptiable;   /* for a node that must give all or nothing */
};

struct task {
    struct problem *problem;
    struct record *record;
    int64_t turn; /* the namespace's evictions, while namespaces share a cap */
    double worth;
    const struct pod *pod; /* the best that it offers */
    unsigned number;       /* in the order found, from 1 */
};
struct tasks VEC(struct task);

/* A pod that might cure a problem. */
struct candidate {
    struct pod_info *pod;
    int64_t relief[RANK_COUNT]; /* what it adds to each total where it is */
    double urgency;
    double size; /* its share of the cluster */
    bool due;    /* a restart strategy wants it too */
};
struct candidates VEC(struct candidate);

struct planner {
    struct plan_options options;
    struct arena arena;
    struct plan plan;
    struct VEC(struct rule) rules;
    bool simulating;
    bool explaining;
    bool stopped;
    int64_t now_ms;
    int wave; /* the number of the one being planned */

    /* The view */
    struct sched *sched;
    uint64_t store_version;
    bool view_spoiled; /* by a move that was not made after all */
    struct arena view_arena;
    const struct roster *roster;
    int not_ready_count;
    int64_t *ready_since_ms;   /* by node; INT64_MAX for one that can take no pod */
    struct map selected_nodes; /* a selector, or a rule, to a bitset */
    struct map rollouts;       /* by workload */
    struct map contended;      /* resource to what pending pods might yet take, by node */
    struct pod_infos stuck;    /* pending pods that fit nowhere */
    double cluster_cpu_milli;
    double cluster_memory_bytes;
    struct scratch *scratch;

    /* The agenda */
    struct arena round_arena;
    struct tasks found; /* by the last search */
    struct map due;     /* a set of infos */
    bool found_stale;   /* the view has changed since */
    struct tasks tasks; /* a heap, on the heap */
    bool heaped;        /* the heap is of the last search */
    unsigned tasks_made;
    unsigned round;
    bool round_changed; /* anything, since the round began */
    bool any_waiting;
    bool any_held;

    /* The cycle */
    struct map records;   /* by strategy, namespace, workload and title */
    struct map evictions; /* counters; see brakes.c */
    struct map simulated; /* what a simulation adds to the status of a budget or a quota */
    struct map missed;    /* three sets of workloads, by namespace and title */
    struct map called_autoscaler;
    struct map touched;
    struct map known;       /* the uids of touched workloads' pods, to enum acquaintance */
    struct map refusals;    /* uid to struct hold */
    struct map listed;      /* what the plan says is held; see record.c */
    struct flights flights; /* those that are not over; on the heap */
    struct moves answer;    /* what the last call returned; on the heap */
    int64_t landed;         /* since the last miss */
    int64_t removed;
    int64_t autoscaler_moves;
    int64_t last_event_ms;
};

static inline const struct policy *policy_of(const struct planner *planner,
                                             const struct pod_info *pod)
{
    return policy_for(planner->options.policies, pod->pod->meta.namespace);
}

static inline const char *node_name(const struct planner *planner, int node)
{
    return planner->roster->names[node];
}

/* planner.c */
/* False once the caller has asked for the planning to stop. */
bool planner_proceeds(struct planner *planner);

/* judge.c */
#define NO_HOLD ((struct hold){.reason = HOLD_NONE})
struct hold hold_because(struct planner *planner, enum hold_reason reason, const char *format, ...)
    PRINTF_LIKE(3, 4);
struct hold hold_passing(struct hold hold);
/* Whether the pod needs a place: under a restart strategy, one that is not Ready does not. */
bool judge_needs_landing(const struct problem *problem, const struct pod_info *pod);
/* Everything but the landing, which is the costly part. */
struct hold judge_before_landing(struct planner *planner, const struct task *task,
                                 const struct pod_info *pod);
/* If the pod may go, `flight` has its landing, and the caller frees the flight's arena. */
struct hold judge(struct planner *planner, const struct task *task, struct pod_info *pod,
                  struct flight *flight);

/* protections.c */
/* The first that covers the pod; with `all`, each is added to that verdict. `rule` may be NULL. */
struct hold protections_check(struct planner *planner, const struct rule *rule,
                              const struct pod_info *pod, struct pod_verdict *all);
MUST_CHECK bool protections_validate(const struct planner *planner, struct error *error);

/* owners.c */
enum timing {
    REPLACED_AT_ONCE = 1,
    REPLACED_WHEN_GONE = 2
};
/* Either, or both where there is no telling. */
unsigned owners_timing(const struct planner *planner, const struct pod_info *pod);
struct hold owners_check(struct planner *planner, const struct pod_info *pod);
bool owners_rolling_out(struct planner *planner, const struct workload *workload);
/* Whether a Job's podFailurePolicy keeps an eviction from counting as a failure. NULL does not. */
bool owners_forgive_disruption(const struct owner *job);
/* limit_ranges.c */
struct hold limit_ranges_check(struct planner *planner, const struct pod_info *pod);
/* quota.c */
struct hold quota_check(struct planner *planner, const struct pod_info *pod);
/* In a simulation, where no quota controller does it. */
void quota_simulate(struct planner *planner, const struct flight *flight);

/* brakes.c */
struct hold brakes_check(struct planner *planner, const struct pod_info *pod);
/* Whether `count` more evictions from the pod's node, so many of them in its namespace, are within
 * the caps. */
struct hold brakes_caps(struct planner *planner, const struct pod_info *pod, int64_t count,
                        int64_t in_namespace);
void brakes_count(struct planner *planner, const struct move *move, int64_t change);
int64_t brakes_evictions_in(struct planner *planner, const char *namespace);
int64_t brakes_evictions_of(struct planner *planner, const struct workload *workload);
/* The namespace's evictions so far, if namespaces share a cap; otherwise 0. */
int64_t brakes_turn(struct planner *planner, const char *namespace);
struct hold brakes_budget(struct planner *planner, const struct pod_info *pod,
                          const struct budget **spent);
/* In a simulation: the pod has taken the place of one that was not Ready. */
void brakes_heal(struct planner *planner, const struct pod_info *pod);
struct hold brakes_availability(struct planner *planner, const struct pod_info *pod);

/* landing.c */
struct hold landing_predict(struct planner *planner, const struct problem *problem,
                            struct pod_info *pod, struct flight *flight);
/* Makes landing->node one that is free beside the other replacements in flight. */
void landing_assume(struct planner *planner, struct landing *landing);
/* How many more pods are worth a trial, to see if one would cure more than this one. */
size_t landing_comparisons(struct planner *planner, const struct problem *problem,
                           const struct pod_info *pod);
/* Asks every rule, for the ranks down to `lowest`. `costs` has a row of nodes.count for each rank.
 */
void landing_price(struct planner *planner, struct quote quote, enum rank lowest, int64_t *costs);

/* view.c */
/* Brings the view up to date with the store. */
void view_refresh(struct planner *planner);
/* The store alone, with nothing assumed. The next view_refresh starts anew. */
void view_open(struct planner *planner);
void view_close(struct planner *planner);
/* A bitset of the nodes that match; NULL matches all. */
const uint64_t *view_nodes_matching(struct planner *planner, const struct selector *selector);

/* queue.c */
void queue_serve_all(struct planner *planner);
/* Puts a pod on a node, as one that is still starting. */
void queue_place(struct planner *planner, struct pod_info *pod, int node);
/* Places a pod where the scheduler might, as one that is still starting. False if it fits nowhere.
 */
bool queue_serve(struct planner *planner, struct pod_info *pod);
/* Places the stuck pods that `departed`, now off `node`, may have stood in the way of. */
void queue_retry_stuck(struct planner *planner, const struct pod_info *departed, int node,
                       int64_t least_priority);
/* Whether the pod would fit there even if pending pods that tie for the node all took it. */
bool queue_leaves_room(const struct planner *planner, const struct pod_info *pod, int node);

/* agenda.c */
/* Has every rule find its problems, and makes tasks of those in the plan's scope. The list
 * is valid until the view next changes. */
const struct tasks *agenda_find(struct planner *planner);
/* Plans one wave, and appends its moves to planner->answer. */
void agenda_wave(struct planner *planner);

/* candidates.c */
/* The problem's pods, in no order. `out` grows on the heap. */
void candidates_list(struct planner *planner, const struct problem *problem,
                     struct candidates *out);
/* Of pods that would serve equally, the one that matters least sorts first. */
int candidates_by_importance(const struct pod *a, const struct pod *b);
/* Puts the best first. Mostly it can go, and the rest need never be sorted. */
void candidates_lead(struct candidates *candidates);
void candidates_sort(struct candidates *candidates, size_t from);
/* For a restart strategy's problem: its pods are the ones to take for other problems too. */
void candidates_note_due(struct planner *planner, const struct problem *problem);
bool candidates_in_scope(const struct planner *planner, const char *namespace);
/* Whether the pod is the rule's to move, in this plan. */
bool candidates_admit(const struct planner *planner, const struct rule *rule,
                      const struct pod_info *pod);

/* Remembers the holds of the pods of one task that were tried, to spare their like a trial. */
struct memo {
    const struct candidate *candidate;
    struct hold hold;
    int failures;
};
struct memos VEC(struct memo);
struct hold candidates_judge(struct planner *planner, const struct task *task,
                             const struct candidate *candidate, struct memos *memos,
                             struct flight *flight);

/* wave.c */
/* Whether another move may be in flight. */
bool wave_has_room(const struct planner *planner, bool predicted);
/* How many of the workload's moves have no outcome yet. */
int wave_moves_of(const struct planner *planner, const struct workload *workload);
/* Whether the pod must wait for a move in flight, whatever its landing. */
struct hold wave_precedence(struct planner *planner, const struct problem *problem,
                            const struct pod_info *pod);
/* Whether this move and those in flight all hold under every tie and order. */
bool wave_admits(struct planner *planner, struct flight *flight);

/* Once it is made: burdens the others with it, and lists the nodes that each may now be sent to. */
void wave_join(struct planner *planner, const struct flight *flight);

/* flights.c */
/* Makes the move in the view, and takes over the flight's arena. */
struct flight *flights_launch(struct planner *planner, const struct task *task,
                              struct pod_info *pod, const struct flight *judged);
/* In a simulation: every replacement is Ready, and every evicted pod gone. */
void flights_land(struct planner *planner);
/* Whether the pod was made during the cycle, for a workload that the cycle has evicted from. */
bool flights_made(struct planner *planner, const struct pod_info *pod);
/* Whether a move is in flight, or ended so lately that statuses may have yet to show it. */
bool flights_may_change_things(const struct planner *planner);
void flights_free(struct planner *planner);

/* record.c */
NEVER_NULL struct record *record_for(struct planner *planner, const struct problem *problem);
/* Fills in all of the move that is known before it is made. */
NEVER_NULL struct move *record_move(struct planner *planner, const struct task *task,
                                    const struct pod_info *pod, const struct landing *landing);
/* Lists where the replacement may land, from landing->best. */
void record_destinations(struct planner *planner, struct move *move, const struct landing *landing);
/* "a=3 b=3 c=0" */
const char *record_counts(struct planner *planner, const struct spread *spread);
void record_held(struct planner *planner, const struct task *task, const struct pod_info *pod,
                 struct hold hold);
/* Takes every violation's last counts from the view, and notes which are gone. */
void record_outcomes(struct planner *planner);
void record_sort(struct plan *plan);

#endif
