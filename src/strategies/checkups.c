#include "respread/checkups.h"

struct checkup {
    unsigned round;   /* in which the workload was last looked at */
    uint64_t version; /* of all that was looked at */
    int64_t recall_ms;
    struct VEC(const struct selection *) counted;
};

/* It holds until the workload is looked at again. */
struct bearer {
    const struct workload *workload;
    unsigned round;
};

struct bearers {
    unsigned round; /* in which one was last noted */
    struct VEC(struct bearer) all;
};

void checkups_free(struct checkups *checkups)
{
    arena_free(&checkups->arena);
    *checkups = (struct checkups){0};
}

/* Versions only grow, so their sum changes whenever one does. */
static uint64_t version_of(const struct workload *workload)
{
    uint64_t version = workload->version;
    EACH_POINTER (selection, workload->checkup->counted)
        version += sched_selection_version(selection);
    return version;
}

void checkups_begin(struct checkups *checkups, const struct sched *sched, int64_t now_ms)
{
    checkups->subjects.arena = &checkups->arena;
    checkups->round++;
    checkups->due.count = 0;
    EACH_POINTER (workload, *sched_workloads(sched)) {
        struct checkup *checkup = workload->checkup;
        if (checkup && now_ms < checkup->recall_ms && checkup->version == version_of(workload))
            continue;
        if (!checkup)
            checkup = workload->checkup = ARENA_NEW(&checkups->arena, struct checkup);
        checkup->round = checkups->round;
        checkup->recall_ms = INT64_MAX;
        checkup->counted.count = 0;
        VEC_PUSH(&checkups->arena, &checkups->due, workload);
    }
}

void checkups_end(struct checkups *checkups)
{
    EACH_POINTER (workload, checkups->due)
        workload->checkup->version = version_of(workload);
}

void checkups_recall_at(const struct workload *workload, int64_t then_ms)
{
    if (workload->checkup)
        workload->checkup->recall_ms = MIN(workload->checkup->recall_ms, then_ms);
}

void checkups_recall(const struct workload *workload)
{
    checkups_recall_at(workload, INT64_MIN);
}

static bool still_bears(const struct bearer *bearer)
{
    return bearer->workload->pods.count && bearer->workload->checkup->round == bearer->round;
}

static void drop_former_bearers(struct bearers *bearers)
{
    size_t kept = 0;
    EACH (bearer, bearers->all)
        if (still_bears(bearer))
            bearers->all.items[kept++] = *bearer;
    bearers->all.count = kept;
}

bool checkups_note_bearer(struct checkups *checkups, const struct workload *workload,
                          struct rule_subject subject, const struct selection *selection)
{
    void **slot = map_slot(&checkups->subjects, &subject, sizeof subject);
    struct bearers *bearers = *slot = *slot ? *slot : ARENA_NEW(&checkups->arena, struct bearers);
    bool first = bearers->round != checkups->round;
    if (first)
        drop_former_bearers(bearers);
    bearers->round = checkups->round;
    if (first || bearers->all.items[bearers->all.count - 1].workload != workload) {
        VEC_PUSH(&checkups->arena, &bearers->all, (struct bearer){workload, checkups->round});
        VEC_PUSH(&checkups->arena, &workload->checkup->counted, selection);
    }
    return first;
}

bool checkups_is_borne(const struct checkups *checkups, struct rule_subject subject)
{
    const struct bearers *bearers = map_get(&checkups->subjects, &subject, sizeof subject);
    if (bearers)
        EACH (bearer, bearers->all)
            if (still_bears(bearer))
                return true;
    return false;
}
