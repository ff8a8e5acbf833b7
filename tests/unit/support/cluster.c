#include "cluster.h"

#include <check.h>

#include "respread/snapshot.h"

#define LONG_AGO "2024-01-01T00:00:00Z"
#define DRIVER "disk.example.com"

struct word {
    const char *key;
    const char *value; /* NULL for a name or a flag */
    bool used;
};

/* One line, while it is turned into YAML. */
struct line {
    struct arena *arena;
    struct buffer *out;
    struct VEC(struct word) words;
    const char *spec;
    const char *status;
    enum kind kind;
    const char *namespace;
    const char *name;
};

struct pieces VEC(const char *);

#define FORMAT(...) arena_printf(line->arena, __VA_ARGS__)

static struct pieces split(struct arena *arena, const char *text, const char *separators)
{
    struct pieces pieces = {0};
    while (*text) {
        size_t length = strcspn(text, separators);
        if (length)
            VEC_PUSH(arena, &pieces, arena_text_n(arena, text, length));
        text += length + (text[length] != '\0');
    }
    return pieces;
}

static const char *option(struct line *line, const char *key, const char *fallback)
{
    EACH (word, line->words)
        if (text_eq(word->key, key)) {
            word->used = true;
            return word->value ? word->value : "";
        }
    return fallback;
}

static bool flag(struct line *line, const char *key)
{
    return option(line, key, NULL) != NULL;
}

/* "field: 'value', " if the line has the option. */
static const char *field(struct line *line, const char *name, const char *key)
{
    const char *value = option(line, key, NULL);
    return value ? FORMAT("%s: '%s', ", name, value) : "";
}

/* k=v,k=v as the entries of a map. */
static const char *entries(struct line *line, const char *text)
{
    const char *yaml = "";
    struct pieces pairs = split(line->arena, text, ",");
    EACH_POINTER (pair, pairs) {
        int length = (int)strcspn(pair, "=");
        yaml = FORMAT("%s'%.*s': '%s', ", yaml, length, pair, pair + length + !!pair[length]);
    }
    return yaml;
}

static const char *owned_by(struct line *line, const char *kind, const char *name)
{
    enum kind known = kind_find("", kind);
    return FORMAT("ownerReferences: [{apiVersion: %s, kind: %s, name: %s, uid: %s-%s-%s, "
                  "controller: true}], ",
                  known == KIND_COUNT ? "example.com/v1" : kind_info(known)->api_version, kind,
                  name, kind, line->namespace, name);
}

struct object {
    enum kind kind;
    const char *name;
    const char *labels; /* these three are entries that end in a comma, or NULL */
    const char *annotations;
    const char *metadata;
    const char *body;
};

static const char *or_nothing(const char *text)
{
    return text ? text : "";
}

static void emit(struct line *line, struct object object)
{
    const struct kind_info *info = kind_info(object.kind);
    buffer_printf(line->out,
                  "--- {apiVersion: %s, kind: %s, metadata: {name: %s, namespace: '%s', "
                  "uid: %s-%s-%s, creationTimestamp: '%s', %s%s labels: {%s%s}, "
                  "annotations: {%s%s}}, %s}\n",
                  info->api_version, info->name, object.name,
                  info->namespaced ? line->namespace : "", info->name, line->namespace, object.name,
                  option(line, "since", LONG_AGO), or_nothing(object.metadata),
                  flag(line, "terminating") ? "deletionTimestamp: '2025-01-01T00:00:30Z'," : "",
                  or_nothing(object.labels), entries(line, option(line, "labels", "")),
                  or_nothing(object.annotations), entries(line, option(line, "annotations", "")),
                  or_nothing(object.body));
}

static const char *readiness(struct line *line)
{
    return FORMAT("conditions: [{type: Ready, status: '%s', lastTransitionTime: '%s'}], ",
                  flag(line, "unready") ? "False" : "True", option(line, "since", LONG_AGO));
}

static void write_node(struct line *line)
{
    const char *taints = "";
    struct pieces written = split(line->arena, option(line, "taints", ""), ",");
    EACH_POINTER (taint, written) {
        struct pieces parts = split(line->arena, taint, "=:");
        ck_assert_msg(parts.count >= 2, "taint %s has no effect", taint);
        taints = FORMAT("%s{key: %s, value: '%s', effect: %s}, ", taints, parts.items[0],
                        parts.count > 2 ? parts.items[1] : "", parts.items[parts.count - 1]);
    }
    bool cordoned = flag(line, "cordoned");
    if (cordoned)
        taints = FORMAT("%s{key: " TAINT_UNSCHEDULABLE ", effect: NoSchedule}", taints);

    const char *images = "";
    written = split(line->arena, option(line, "images", ""), ",");
    EACH_POINTER (image, written) {
        struct pieces parts = split(line->arena, image, "=");
        int64_t mebibytes = 0;
        ck_assert_msg(parts.count == 2 && text_to_int(parts.items[1], &mebibytes), "bad %s", image);
        images = FORMAT("%s{names: ['%s'], sizeBytes: %lld}, ", images, parts.items[0],
                        (long long)mebibytes << 20);
    }

    const char *zone = option(line, "zone", FORMAT("%c", line->name[0]));
    const char *room = FORMAT("{cpu: '%s', memory: '%s', pods: '%s', %s}", option(line, "cpu", "4"),
                              option(line, "memory", "8Gi"), option(line, "pods", "110"),
                              entries(line, option(line, "has", "")));
    emit(line, (struct object){
                   KIND_NODE, line->name,
                   FORMAT(HOST ": %s, %s", line->name,
                          text_eq(zone, "-") ? "" : FORMAT(ZONE ": '%s', ", zone)),
                   .body = FORMAT("spec: {unschedulable: %s, taints: [%s], %s}, status: {capacity: "
                                  "%s, allocatable: %s, images: [%s], %s%s}",
                                  cordoned ? "true" : "false", taints, line->spec, room, room,
                                  images, readiness(line), line->status)});
}

/* What a pod and a template have in common. `own_claim` may be NULL. */
static const char *pod_spec(struct line *line, const char *own_claim)
{
    const char *volumes = "";
    if (own_claim)
        volumes = FORMAT("{name: data, persistentVolumeClaim: {claimName: %s}}, ", own_claim);
    struct pieces claims = split(line->arena, option(line, "claims", ""), ",");
    EACH_POINTER (claim, claims)
        volumes =
            FORMAT("%s{name: %s, persistentVolumeClaim: {claimName: %s}}, ", volumes, claim, claim);
    const char *priority = option(line, "priority", NULL);
    const char *containers = "";
    if (!strstr(line->spec, "containers:"))
        containers =
            FORMAT("containers: [{name: main, image: '%s', resources: {requests: {%s%s}}}], ",
                   option(line, "image", "app"), field(line, "cpu", "cpu"),
                   field(line, "memory", "memory"));
    return FORMAT("%s%s%s%s", containers, priority ? FORMAT("priority: %s, ", priority) : "",
                  *volumes ? FORMAT("volumes: [%s], ", volumes) : "", line->spec);
}

static void emit_pod(struct line *line, struct object pod, const char *node, const char *own_claim)
{
    bool bound = !text_eq(node, "-");
    const char *phase = option(line, "phase", bound ? "Running" : "Pending");
    const char *running = FORMAT("startTime: '%s', %s", option(line, "since", LONG_AGO),
                                 strstr(line->status, "conditions:") ? "" : readiness(line));
    const char *waiting = "";
    if (!bound && !strstr(line->status, "conditions:"))
        waiting =
            FORMAT("conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, "
                   "lastTransitionTime: '%s'}], ",
                   option(line, "since", LONG_AGO));
    pod.kind = KIND_POD;
    pod.body =
        FORMAT("spec: {nodeName: '%s', %s}, status: {phase: %s, %s%s%s}", bound ? node : "",
               pod_spec(line, own_claim), phase, text_eq(phase, "Running") ? running : waiting,
               field(line, "nominatedNodeName", "nominated"), line->status);
    emit(line, pod);
}

static void write_pod(struct line *line)
{
    const char *dash = strrchr(line->name, '-');
    const char *app = dash ? FORMAT("%.*s", (int)(dash - line->name), line->name) : line->name;
    struct pieces owner = split(line->arena, option(line, "owner", ""), "/");
    struct object pod = {
        .name = line->name,
        .labels = FORMAT("app: '%s', ", option(line, "app", app)),
        .metadata = owner.count == 2 ? owned_by(line, owner.items[0], owner.items[1]) : "",
    };
    emit_pod(line, pod, option(line, "on", "-"), NULL);
}

static const char *claim_spec(struct line *line)
{
    return FORMAT("accessModes: [%s], storageClassName: '%s', resources: {requests: {storage: %s}}",
                  option(line, "modes", "ReadWriteOnce"), option(line, "class", ""),
                  option(line, "size", "1Gi"));
}

static void emit_owner(struct line *line, struct object owner, const char *replicas)
{
    const char *claims = "";
    if (owner.kind == KIND_STATEFUL_SET && flag(line, "class"))
        claims = FORMAT("volumeClaimTemplates: [{metadata: {name: data}, spec: {%s}}], ",
                        claim_spec(line));
    const char *rollout = FORMAT("minReadySeconds: %s, ", option(line, "min-ready", "0"));
    if (owner.kind == KIND_DEPLOYMENT)
        rollout = FORMAT("%spaused: %s, strategy: {%srollingUpdate: {%s}}, ", rollout,
                         flag(line, "paused") ? "true" : "false", field(line, "type", "strategy"),
                         field(line, "maxSurge", "max-surge"));
    owner.body = FORMAT(
        "spec: {%s: %s, selector: %s, %s%stemplate: {metadata: {labels: {%s%s}, annotations: "
        "{%s}}, "
        "spec: {%s}}}, status: {desiredNumberScheduled: %s, updatedNumberScheduled: %s}",
        owner.kind == KIND_JOB ? "parallelism" : "replicas", replicas,
        owner.kind == KIND_REPLICATION_CONTROLLER ? FORMAT("{%s}", owner.labels)
                                                  : FORMAT("{matchLabels: {%s}}", owner.labels),
        rollout, claims, owner.labels, entries(line, option(line, "labels", "")),
        entries(line, option(line, "annotations", "")), pod_spec(line, NULL), replicas, replicas);
    emit(line, owner);
}

static void write_workload(struct line *line)
{
    struct pieces nodes = split(line->arena, option(line, "on", ""), ",");
    const char *replicas = option(line, "replicas", FORMAT("%zu", nodes.count));
    struct pieces parent = split(line->arena, option(line, "owner", ""), "/");
    struct object owner = {
        line->kind, line->name, FORMAT("app: '%s', ", option(line, "app", line->name)),
        .metadata = parent.count == 2 ? owned_by(line, parent.items[0], parent.items[1]) : ""};
    emit_owner(line, owner, replicas);
    if (line->kind == KIND_DEPLOYMENT) {
        const char *hash = option(line, "hash", "v1");
        owner = (struct object){KIND_REPLICA_SET, FORMAT("%s-%s", line->name, hash),
                                FORMAT("%spod-template-hash: %s, ", owner.labels, hash),
                                .metadata = owned_by(line, "Deployment", line->name)};
        emit_owner(line, owner, replicas);
    }
    for (size_t i = 0; i < nodes.count; i++) {
        struct object pod = {.name = FORMAT("%s-%zu", line->name, i),
                             .labels = owner.labels,
                             .metadata = owned_by(line, kind_info(owner.kind)->name, owner.name)};
        bool has_claim = line->kind == KIND_STATEFUL_SET && flag(line, "class");
        emit_pod(line, pod, nodes.items[i], has_claim ? FORMAT("data-%s", pod.name) : NULL);
    }
}

static void emit_plain(struct line *line, const char *body)
{
    emit(line, (struct object){line->kind, line->name, .body = body});
}

static const char *selector(struct line *line)
{
    return entries(line, option(line, "selector", FORMAT("app=%s", line->name)));
}

static void write_service(struct line *line)
{
    emit_plain(line, FORMAT("spec: {selector: {%s}}", selector(line)));
}

static void write_budget(struct line *line)
{
    const char *selects = strstr(line->spec, "selector:")
                              ? ""
                              : FORMAT("selector: {matchLabels: {%s}}, ", selector(line));
    emit_plain(line, FORMAT("spec: {%s%s}, status: {disruptionsAllowed: %s, currentHealthy: %s, "
                            "desiredHealthy: %s, expectedPods: %s, %s}",
                            selects, line->spec, option(line, "allowed", "1"),
                            option(line, "healthy", "0"), option(line, "desired", "0"),
                            option(line, "expected", "0"), line->status));
}

static void write_autoscaler(struct line *line)
{
    struct pieces target =
        split(line->arena, option(line, "target", FORMAT("Deployment/%s", line->name)), "/");
    struct pieces resources = split(line->arena, option(line, "follows", "cpu"), ",");
    const char *metrics = "";
    ck_assert_msg(target.count == 2, "an autoscaler's target is Kind/name");
    EACH_POINTER (resource, resources)
        metrics = FORMAT("%s{resource: {name: %s}}, ", metrics, resource);
    emit_plain(line, FORMAT("spec: {scaleTargetRef: {kind: %s, name: %s}, metrics: [%s]}",
                            target.items[0], target.items[1], metrics));
}

static void take_name(struct line *line, const char *name)
{
    const char *slash = strchr(name, '/');
    line->namespace = slash ? FORMAT("%.*s", (int)(slash - name), name) : "default";
    line->name = slash ? slash + 1 : name;
}

static void write_volume(struct line *line)
{
    const char *name = line->name;
    const char *zones = option(line, "zones", NULL);
    const char *reach = "";
    if (zones)
        reach =
            FORMAT("nodeAffinity: {required: {nodeSelectorTerms: [" MATCH(ZONE, "In", "%s") "]}}, ",
                   zones);
    const char *claim = option(line, "claim", NULL);
    const char *reference = "";
    if (claim) {
        take_name(line, claim);
        reference = FORMAT("claimRef: {namespace: %s, name: %s}, ", line->namespace, line->name);
        emit(line, (struct object){
                       KIND_CLAIM, line->name, .annotations = ANNOTATION_BIND_COMPLETED ": 'yes', ",
                       .body = FORMAT("spec: {volumeName: %s, %s}, status: {phase: Bound}", name,
                                      claim_spec(line))});
    }
    emit(line,
         (struct object){
             KIND_VOLUME, name,
             .body = FORMAT("spec: {capacity: {storage: %s}, accessModes: [%s], "
                            "storageClassName: '%s', csi: {driver: %s, volumeHandle: %s}, "
                            "%s%s%s}, status: {phase: %s}",
                            option(line, "size", "1Gi"), option(line, "modes", "ReadWriteOnce"),
                            option(line, "class", ""), option(line, "driver", DRIVER), name, reach,
                            reference, line->spec, claim ? "Bound" : "Available")});
}

static void write_claim(struct line *line)
{
    emit_plain(line, FORMAT("spec: {%s, %s}, status: {phase: %s}", claim_spec(line), line->spec,
                            option(line, "phase", "Pending")));
}

static void write_class(struct line *line)
{
    const char *zones = option(line, "zones", NULL);
    emit_plain(
        line,
        FORMAT("provisioner: %s, volumeBindingMode: %s, allowedTopologies: [%s]",
               option(line, "provisioner", DRIVER),
               flag(line, "immediate") ? "Immediate" : "WaitForFirstConsumer",
               zones ? FORMAT("{matchLabelExpressions: [{key: " ZONE ", values: [%s]}]}", zones)
                     : ""));
}

static void write_csi_node(struct line *line)
{
    emit_plain(line, FORMAT("spec: {drivers: [{name: %s, allocatable: {count: %s}}]}",
                            option(line, "driver", DRIVER), option(line, "limit", "1")));
}

static void write_priority_class(struct line *line)
{
    emit_plain(line, FORMAT("value: %s, globalDefault: %s, preemptionPolicy: %s",
                            option(line, "value", "0"), flag(line, "default") ? "true" : "false",
                            flag(line, "never") ? "Never" : "PreemptLowerPriority"));
}

static void write_namespace(struct line *line)
{
    emit(line, (struct object){KIND_NAMESPACE, line->name,
                               .labels = FORMAT("kubernetes.io/metadata.name: %s, ", line->name)});
}

static const struct writer {
    const char *word;
    enum kind kind;
    void (*write)(struct line *line);
} writers[] = {
    {"node", KIND_NODE, write_node},
    {"nodes", KIND_NODE, write_node},
    {"pod", KIND_POD, write_pod},
    {"pods", KIND_POD, write_pod},
    {"deployment", KIND_DEPLOYMENT, write_workload},
    {"replicaset", KIND_REPLICA_SET, write_workload},
    {"replicationcontroller", KIND_REPLICATION_CONTROLLER, write_workload},
    {"statefulset", KIND_STATEFUL_SET, write_workload},
    {"daemonset", KIND_DAEMON_SET, write_workload},
    {"job", KIND_JOB, write_workload},
    {"service", KIND_SERVICE, write_service},
    {"budget", KIND_BUDGET, write_budget},
    {"autoscaler", KIND_AUTOSCALER, write_autoscaler},
    {"volume", KIND_VOLUME, write_volume},
    {"claim", KIND_CLAIM, write_claim},
    {"class", KIND_STORAGE_CLASS, write_class},
    {"csinode", KIND_CSI_NODE, write_csi_node},
    {"priorityclass", KIND_PRIORITY_CLASS, write_priority_class},
    {"namespace", KIND_NAMESPACE, write_namespace},
};

static const char *const flags[] = {"terminating", "cordoned", "unready", "immediate",
                                    "never",       "default",  "paused"};

static void write_line(struct line *line, const char *text)
{
    struct pieces parts = split(line->arena, text, "|");
    struct pieces words = split(line->arena, parts.count ? parts.items[0] : "", " ");
    if (!words.count)
        return;
    if (words.items[0][0] == '{') {
        buffer_printf(line->out, "--- %s\n", text);
        return;
    }
    line->spec = parts.count > 1 ? parts.items[1] : "";
    line->status = parts.count > 2 ? parts.items[2] : "";

    const struct writer *writer = writers;
    while (writer < writers + COUNT_OF(writers) - 1 && !text_eq(writer->word, words.items[0]))
        writer++;
    ck_assert_msg(text_eq(writer->word, words.items[0]), "unknown kind in: %s", text);
    line->kind = writer->kind;

    struct pieces names = {0};
    for (size_t i = 1; i < words.count; i++) {
        const char *word = words.items[i];
        const char *equals = strchr(word, '=');
        if (equals)
            VEC_PUSH(line->arena, &line->words,
                     (struct word){FORMAT("%.*s", (int)(equals - word), word), equals + 1, false});
        else if (i > 1 && texts_have((struct texts){flags, COUNT_OF(flags)}, word))
            VEC_PUSH(line->arena, &line->words, (struct word){word, NULL, false});
        else
            VEC_PUSH(line->arena, &names, word);
    }
    EACH_POINTER (name, names) {
        take_name(line, name);
        writer->write(line);
    }
    EACH (word, line->words)
        ck_assert_msg(word->used, "%s has no effect in: %s", word->key, text);
}

void cluster_add(struct store *store, const char *lines)
{
    struct arena arena = {0};
    struct buffer yaml = {0};
    struct pieces each = split(&arena, lines, ";\n");
    EACH_POINTER (text, each)
        write_line(&(struct line){.arena = &arena, .out = &yaml}, text);
    struct error error = {0};
    bool parsed =
        !yaml.length || snapshot_parse(store, "cluster", buffer_text(&yaml), yaml.length, &error);
    ck_assert_msg(parsed, "%s\n%.2000s", error.text, buffer_text(&yaml));
    buffer_free(&yaml);
    arena_free(&arena);
}

struct store *cluster_new(const char *lines)
{
    struct store *store = store_new();
    for (int kind = 0; kind < KIND_COUNT; kind++)
        store_replace(store, (enum kind)kind, (struct objects){0});
    cluster_add(store, lines);
    return store;
}
