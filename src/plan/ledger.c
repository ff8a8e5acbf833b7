#include "ledger.h"

#include <stdlib.h>

#define MISSES_THAT_HALT 3

/* What the cycle has done to one workload, or with no workload's name to a namespace. */
struct account {
    bool touched;
    struct uids originals;
    int64_t ready_before;
    int64_t excused_ms;
    bool missed;
    bool called_autoscaler;
    bool lasted; /* a replacement has, for minReadyTime */
    const struct hold *refusal;
    enum creation creation;
};

/* The first part of a count's key, by its address. */
static const char evictions[] = "evictions", of_workload[] = "of a workload",
                  for_origin[] = "for an origin", first_wave[] = "first wave",
                  unshown[] = "unshown";

struct ledger ledger_new(struct arena *arena)
{
    return (struct ledger){.arena = arena,
                           .counts.arena = arena,
                           .accounts.arena = arena,
                           .refusals.arena = arena,
                           .wave = 1};
}

static void discard(struct attempt *attempt)
{
    attempt_free(attempt);
    free(attempt);
}

void ledger_free(struct ledger *ledger)
{
    EACH_POINTER (attempt, ledger->in_flight)
        discard(attempt);
    free(ledger->in_flight.items);
}

struct ledger ledger_draft(const struct ledger *base, struct arena *arena)
{
    struct ledger draft = *base;
    draft.base = base;
    draft.arena = arena;
    draft.counts = (struct map){.arena = arena};
    return draft;
}

static int64_t read_count(const struct ledger *ledger, const void *key, size_t size)
{
    int64_t total = 0;
    for (; ledger; ledger = ledger->base) {
        const int64_t *count = map_get(&ledger->counts, key, size);
        total = quantity_add(total, count ? *count : 0);
    }
    return total;
}

static void add(struct ledger *ledger, int64_t amount, const void *key, size_t size)
{
    void **slot = map_slot(&ledger->counts, key, size);
    int64_t *count = *slot = *slot ? *slot : ARENA_NEW(ledger->arena, int64_t);
    *count = quantity_add(*count, amount);
}

static const struct account *account_of(const struct ledger *ledger, const char *namespace,
                                        const char *workload)
{
    static const struct account blank;
    const struct account *account = map_get(&ledger->accounts, MAP_KEY(namespace, workload));
    return account ? account : &blank;
}

static struct account *open_account(struct ledger *ledger, const char *namespace,
                                    const char *workload)
{
    void **slot = map_slot(&ledger->accounts, MAP_KEY(namespace, workload));
    return *slot = *slot ? *slot : ARENA_NEW(ledger->arena, struct account);
}

static void count_against_caps(struct ledger *ledger, const char *namespace, const char *node)
{
    add(ledger, 1, MAP_KEY(evictions, NULL, NULL));
    add(ledger, 1, MAP_KEY(evictions, NULL, node));
    add(ledger, 1, MAP_KEY(evictions, namespace, NULL));
    add(ledger, 1, MAP_KEY(evictions, namespace, node));
}

void ledger_count_evacuation(struct ledger *ledger, const struct pod *pod)
{
    count_against_caps(ledger, pod->meta.namespace, pod->node_name);
}

void ledger_count(struct ledger *ledger, const struct attempt *attempt)
{
    const char *node = attempt_source(attempt);
    count_against_caps(ledger, attempt->namespace, node);
    add(ledger, 1, MAP_KEY(of_workload, attempt->namespace, attempt->workload));
    if (!read_count(ledger, MAP_KEY(for_origin, attempt->origin, node)))
        add(ledger, ledger->wave, MAP_KEY(first_wave, attempt->origin, node));
    add(ledger, 1, MAP_KEY(for_origin, attempt->origin, node));
}

void ledger_start(struct ledger *ledger, struct attempt *attempt, int64_t now_ms)
{
    struct account *account = open_account(ledger, attempt->namespace, attempt->workload);
    if (!account->touched) {
        account->touched = true;
        account->originals =
            uids_of(attempt->old->workload, attempt->move->replacement_uid, ledger->arena);
        account->ready_before = attempt->old->workload->ready;
    }
    /* The view has the released pod of a surge that is taken up apart from its workload. */
    if (attempt->taken_up)
        uids_add(&account->originals, attempt->pod->meta.uid, ledger->arena);
    attempt->on_probation = attempt->predicted && !account->lasted;
    const struct prediction *prediction = &attempt->prediction;
    ledger_count(ledger, attempt);
    account->called_autoscaler |= prediction->for_autoscaler;
    ledger->autoscaler_moves += prediction->for_autoscaler;
    ledger->last_event_ms = now_ms;
    attempt->crashes_before = ledger->crashes;
    attempt->phase = ATTEMPT_STARTED;
    VEC_PUSH(NULL, &ledger->in_flight, attempt);
    VEC_PUSH(ledger->arena, &ledger->relocations,
             (struct relocation){attempt->pod, prediction->node == NO_NODE
                                                   ? NULL
                                                   : attempt->nodes->of[prediction->node]});
}

void ledger_refuse(struct ledger *ledger, const struct pod *pod, struct hold hold)
{
    *map_slot(&ledger->refusals, MAP_KEY(pod->meta.uid)) =
        arena_copy(ledger->arena, &hold, sizeof hold);
}

void ledger_refuse_workload(struct ledger *ledger, const struct attempt *attempt, struct hold hold)
{
    open_account(ledger, attempt->namespace, attempt->workload)->refusal =
        arena_copy(ledger->arena, &hold, sizeof hold);
}

void ledger_refuse_namespace(struct ledger *ledger, const struct attempt *attempt, struct hold hold)
{
    open_account(ledger, attempt->namespace, NULL)->refusal =
        arena_copy(ledger->arena, &hold, sizeof hold);
}

void ledger_excuse_owner(struct ledger *ledger, const struct attempt *attempt, int64_t now_ms)
{
    open_account(ledger, attempt->namespace, attempt->workload)->excused_ms = now_ms;
}

void ledger_see_created(struct ledger *ledger, struct attempt *attempt, int64_t now_ms)
{
    struct account *account = open_account(ledger, attempt->namespace, NULL);
    account->creation = MAX(account->creation, CREATION_WORKS);
    attempt->phase = ATTEMPT_CREATED;
    attempt->created_ms = attempt->created_ms ? attempt->created_ms : now_ms;
}

void ledger_end_probation(struct ledger *ledger, struct attempt *attempt, bool lasted,
                          int64_t now_ms)
{
    open_account(ledger, attempt->namespace, attempt->workload)->lasted |=
        lasted && attempt->on_probation;
    ledger->any_lasted |= lasted && attempt->on_probation;
    attempt->on_probation = false;
    ledger->last_event_ms = now_ms;
}

void ledger_see_miss(struct ledger *ledger, const struct move *move, enum outcome outcome,
                     struct readiness readiness, int64_t now_ms)
{
    ledger->landed = ledger->surges_landed = 0;
    ledger->last_event_ms = now_ms;
    open_account(ledger, move->namespace, move->workload)->missed = true;
    if (move->creation_failed)
        open_account(ledger, move->namespace, NULL)->creation = CREATION_FAILS;
    ledger->crashes += outcome == OUTCOME_CRASHED;
    ledger->misses_in_a_row += outcome != OUTCOME_CRASHED;
    if (outcome == OUTCOME_CRASHED && readiness.seen_ms)
        ledger->latest_crash_ms = MAX(ledger->latest_crash_ms, now_ms - readiness.seen_ms);
    if (!ledger->halted && ledger->misses_in_a_row + ledger->crashes >= MISSES_THAT_HALT)
        ledger->halted = ledger->crashes ? "three replacements crashed or missed"
                                         : "three replacements in a row missed";
}

/* A landing says little while another replacement shows a failure, or one of an earlier wave is
 * still not Ready. */
static bool widens_waves(const struct ledger *ledger, const struct attempt *attempt)
{
    EACH_POINTER (other, ledger->in_flight)
        if (!attempt_is_settled(other) &&
            (other->failing ||
             (other->phase == ATTEMPT_BOUND && other->move->wave < attempt->move->wave)))
            return false;
    return true;
}

static void count_landing(struct ledger *ledger, const struct attempt *attempt)
{
    bool widens = widens_waves(ledger, attempt);
    ledger->landed += widens;
    ledger->surges_landed += widens && attempt->method == METHOD_SURGE;
    ledger->misses_in_a_row = 0;
    if (attempt->readiness.seen_ms)
        VEC_PUSH(ledger->arena, &ledger->proven,
                 (struct proven){attempt->move, attempt->readiness});
}

void ledger_settle(struct ledger *ledger, struct attempt *attempt, enum outcome outcome,
                   int64_t now_ms)
{
    const struct move *move = attempt->move;
    attempt->phase = ATTEMPT_SETTLED;
    ledger->last_event_ms = now_ms;
    ledger->removed += outcome == OUTCOME_REMOVED;
    attempt->on_probation &= outcome == OUTCOME_LANDED;
    if (outcome == OUTCOME_LANDED)
        count_landing(ledger, attempt);
    if (move->replacement)
        VEC_PUSH(ledger->arena, &ledger->past_replacements,
                 (struct past_replacement){move->namespace, move->replacement,
                                           move->replacement_uid, move});
}

void ledger_see_gone(struct ledger *ledger, struct attempt *attempt, int64_t now_ms)
{
    attempt->leaving = false;
    ledger->last_event_ms = attempt->gone_ms = now_ms;
}

void ledger_tidy(struct ledger *ledger)
{
    size_t kept = 0;
    for (size_t i = 0; i < ledger->in_flight.count; i++) {
        struct attempt *attempt = ledger->in_flight.items[i];
        if (attempt_is_settled(attempt) && !attempt->leaving && !attempt->steering &&
            !attempt->on_probation)
            discard(attempt);
        else
            ledger->in_flight.items[kept++] = attempt;
    }
    ledger->in_flight.count = kept;
}

void ledger_add_unshown(struct ledger *ledger, const void *object, const char *entry,
                        int64_t amount)
{
    add(ledger, amount, MAP_KEY(unshown, object, entry));
}

bool ledger_may_plan_on(const struct ledger *ledger, const struct view *view)
{
    const struct plan_options *options = view->options;
    return !options->proceed || options->proceed(options->context, ledger->relocations.count);
}

int64_t ledger_evictions(const struct ledger *ledger, const char *namespace, const char *node)
{
    return read_count(ledger, MAP_KEY(evictions, namespace, node));
}

int64_t ledger_evictions_of(const struct ledger *ledger, const struct workload *workload)
{
    return read_count(ledger, MAP_KEY(of_workload, workload->namespace, workload->title));
}

int64_t ledger_evictions_for(const struct ledger *ledger, const void *origin, const char *node,
                             bool before_this_wave)
{
    if (before_this_wave && read_count(ledger, MAP_KEY(first_wave, origin, node)) == ledger->wave)
        return 0;
    return read_count(ledger, MAP_KEY(for_origin, origin, node));
}

bool ledger_has_disturbed(const struct ledger *ledger, const char *namespace)
{
    while (ledger->base)
        ledger = ledger->base;
    return ledger_evictions(ledger, namespace, NULL) > 0;
}

int64_t ledger_unshown(const struct ledger *ledger, const void *object, const char *entry)
{
    return read_count(ledger, MAP_KEY(unshown, object, entry));
}

int64_t ledger_unsettled(const struct ledger *ledger, const char *namespace, const char *workload)
{
    int64_t count = 0;
    EACH_POINTER (attempt, ledger->in_flight)
        count += !attempt_is_settled(attempt) && (!namespace || attempt->namespace == namespace) &&
                 (!workload || attempt->workload == workload);
    return count;
}

bool ledger_has_missed(const struct ledger *ledger, const struct workload *workload)
{
    return account_of(ledger, workload->namespace, workload->title)->missed;
}

bool ledger_has_called_autoscaler(const struct ledger *ledger, const struct workload *workload)
{
    return account_of(ledger, workload->namespace, workload->title)->called_autoscaler;
}

bool ledger_is_new(const struct ledger *ledger, const struct pod_info *pod)
{
    const struct account *account =
        account_of(ledger, pod->workload->namespace, pod->workload->title);
    return pod->simulated ||
           (account->touched && !uids_have(account->originals, pod->pod->meta.uid));
}

struct hold ledger_refusal(const struct ledger *ledger, const struct pod_info *pod)
{
    const struct hold *hold = map_get(&ledger->refusals, MAP_KEY(pod->pod->meta.uid));
    hold =
        hold ? hold : account_of(ledger, pod->workload->namespace, pod->workload->title)->refusal;
    hold = hold ? hold : account_of(ledger, pod->workload->namespace, NULL)->refusal;
    return hold ? *hold : NO_HOLD;
}

bool ledger_is_on_probation(const struct ledger *ledger, const struct workload *workload)
{
    EACH_POINTER (attempt, ledger->in_flight)
        if (attempt->on_probation && attempt->workload == workload->title &&
            attempt->namespace == workload->namespace)
            return true;
    return false;
}

int64_t ledger_ready_before(const struct ledger *ledger, const char *namespace,
                            const char *workload)
{
    return account_of(ledger, namespace, workload)->ready_before;
}

int64_t ledger_owner_excused_ms(const struct ledger *ledger, const struct attempt *attempt)
{
    return account_of(ledger, attempt->namespace, attempt->workload)->excused_ms;
}

enum creation ledger_creation(const struct ledger *ledger, const char *namespace)
{
    return account_of(ledger, namespace, NULL)->creation;
}
