#include "fix.h"
#include "proposal.h"
#include "respread/json_value.h"

#include <strings.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define NAME_CHARACTERS LETTERS "0123456789-_./"
/* Leaves room for the indent of a report, and for a backslash. */
#define COMMAND_COLUMNS 88
#define LABEL_VALUE_LIMIT 63

static bool consists_of(const char *text, const char *characters)
{
    return *text && !text[strspn(text, characters)];
}

static void add_continued(struct buffer *command, const char *words)
{
    const char *text = buffer_text(command), *newline = strrchr(text, '\n');
    size_t column = strlen(newline ? newline + 1 : text);
    if (column)
        buffer_add_text(command, column + strlen(words) < COMMAND_COLUMNS ? " " : " \\\n  ");
    buffer_add_text(command, words);
}

void fix_add_word(struct buffer *command, const char *word)
{
    if (consists_of(word, NAME_CHARACTERS "=,")) {
        add_continued(command, word);
        return;
    }
    struct buffer printable = {0}, quoted = {0};
    buffer_add_printable(&printable, word);
    buffer_add_text(&quoted, "'");
    for (const char *at = buffer_text(&printable); *at; at++) {
        if (*at == '\'')
            buffer_add_text(&quoted, "'\\''");
        else
            buffer_add(&quoted, at, 1);
    }
    buffer_add_text(&quoted, "'");
    add_continued(command, buffer_text(&quoted));
    buffer_free(&printable);
    buffer_free(&quoted);
}

void fix_add_kubectl(struct buffer *command, const char *namespace, const char *verb,
                     const char *kind, const char *name)
{
    /* No object's name starts with a hyphen, and kubectl would take one that did for a flag. */
    const char *words[] = {"kubectl", "-n", namespace, verb, kind, name + strspn(name, "-")};
    for (size_t i = 0; i < COUNT_OF(words); i++)
        fix_add_word(command, words[i]);
}

const char *fix_scalar(const struct subject *subject, const char *text)
{
    static const char *const keywords[] = {"y",   "n",    "yes",   "no",  "on",
                                           "off", "true", "false", "null"};
    bool plain = consists_of(text, NAME_CHARACTERS) && strchr(LETTERS, *text);
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        plain = plain && strcasecmp(text, keywords[i]) != 0;
    if (plain)
        return text;
    struct buffer json = {0}, out = {0};
    json_value_quote(text, &json);
    for (const char *at = buffer_text(&json); *at; at++) {
        if (*at == '\'')
            buffer_add_text(&out, "\\u0027");
        else
            buffer_add(&out, at, 1);
    }
    buffer_free(&json);
    return buffer_finish(&out, &subject->survey->scratch);
}

const char *fix_indent(const struct subject *subject, const char *lines, int spaces)
{
    struct buffer out = {0};
    for (const char *at = lines; *at; at += *at == '\n') {
        int length = (int)strcspn(at, "\n");
        buffer_printf(&out, "%*s%.*s\n", spaces, "", length, at);
        at += length;
    }
    return buffer_finish(&out, &subject->survey->scratch);
}

/* The kinds whose template can be changed. A Job's cannot. */
static const struct patchable {
    enum kind kind;
    const char *word;
} patchables[] = {{KIND_DEPLOYMENT, "deployment"},
                  {KIND_STATEFUL_SET, "statefulset"},
                  {KIND_REPLICA_SET, "replicaset"},
                  {KIND_REPLICATION_CONTROLLER, "replicationcontroller"}};

static const struct patchable *find_patchable(const struct subject *subject)
{
    const struct owner_reference *controller = meta_controller(&subject->newest->pod->meta);
    const struct owner *owner = sched_owner(subject->newest);
    if (owner && meta_controller(&owner->meta))
        controller = meta_controller(&owner->meta);
    /* An operator's own "StatefulSet" is in another API group. */
    if (!controller || kind_find(controller->api_version, controller->kind) == KIND_COUNT)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(patchables); i++)
        if (text_eq(kind_info(patchables[i].kind)->name, subject->workload->kind))
            return &patchables[i];
    return NULL;
}

static const struct owner *top_owner(const struct subject *subject)
{
    const struct patchable *patchable = find_patchable(subject);
    return patchable ? store_find(sched_store(subject->survey->sched), patchable->kind,
                                  subject->workload->namespace, subject->workload->name)
                     : NULL;
}

struct patch patch_begin(const struct subject *subject)
{
    struct patch patch = {.subject = subject};
    const struct owner *owner = top_owner(subject);
    if ((owner && meta_operator(&owner->meta)) ||
        proposal_placed(subject->survey->audit, subject->workload))
        return patch;
    if (owner && owner->template_spec)
        patch.template = owner->template_spec;
    else if (find_patchable(subject))
        patch.template = subject->next->pod->spec;
    return patch;
}

static void add_value(struct patch *patch, const char *value, int indent)
{
    if (text_ends(value, "\n"))
        buffer_printf(&patch->text, "\n%s", fix_indent(patch->subject, value, indent));
    else
        buffer_printf(&patch->text, " %s\n", value);
}

void patch_set(struct patch *patch, const char *path, const char *value)
{
    if (patch->template) {
        buffer_printf(&patch->text, "- op: %s\n  path:%s/spec/template/%s\n",
                      value ? "add" : "remove", strlen(path) > 64 ? "\n   " : " ", path);
        if (value) {
            buffer_add_text(&patch->text, "  value:");
            add_value(patch, value, 4);
        }
        return;
    }
    const char *slash = strrchr(path, '/');
    if (!value) {
        buffer_printf(&patch->text, "# remove %s\n", path);
        return;
    }
    buffer_printf(&patch->text, "# under %.*s\n%s:", (int)(slash - path), path, slash + 1);
    add_value(patch, value, 2);
}

void patch_append(struct patch *patch, const char *path, bool exists, const char *item)
{
    struct arena *scratch = &patch->subject->survey->scratch;
    if (exists && patch->template)
        patch_set(patch, arena_printf(scratch, "%s/-", path), item);
    else
        patch_set(patch, path,
                  arena_printf(scratch, "- %s", fix_indent(patch->subject, item, 2) + 2));
}

/* A pod has one constraint at most for each pair of key and action. Gives -1 if there is none. */
static ptrdiff_t find_constraint(struct spread_constraints constraints,
                                 const struct spread_constraint *wanted)
{
    EACH (constraint, constraints)
        if (text_eq(constraint->topology_key, wanted->topology_key) &&
            constraint->when_unsatisfiable == wanted->when_unsatisfiable)
            return constraint - constraints.items;
    return -1;
}

static const char *constraint_path(struct patch *patch)
{
    const struct subject *subject = patch->subject;
    ptrdiff_t index = patch->template
                          ? find_constraint(patch->template->spread, &subject->spread->constraint)
                          : -1;
    /* One that is not in the template was added on admission. */
    if (index < 0) {
        patch->template = NULL;
        index = subject->place;
    }
    return arena_printf(&subject->survey->scratch, "spec/topologySpreadConstraints/%td", index);
}

void patch_constraint(struct patch *patch, const char *field, const char *value)
{
    const char *path = constraint_path(patch);
    patch_set(patch, arena_printf(&patch->subject->survey->scratch, "%s/%s", path, field), value);
}

const char *patch_finish(struct patch *patch)
{
    const struct subject *subject = patch->subject;
    const struct workload *workload = subject->workload;
    struct buffer out = {0};
    if (patch->template) {
        fix_add_kubectl(&out, workload->namespace, "patch", find_patchable(subject)->word,
                        workload->name);
        add_continued(&out, "--type=json -p '");
    } else {
        buffer_printf(&out, "# Where the pod%s of ", workload->ownerless ? " spec" : " template");
        buffer_add_printable(&out, workload->title);
        buffer_add_text(&out, " is kept:");
    }
    buffer_printf(&out, "\n%.*s%s", (int)patch->text.length - 1, buffer_text(&patch->text),
                  patch->template ? "'" : "");
    buffer_free(&patch->text);
    return buffer_finish(&out, subject->survey->arena);
}

const char *fix_constraint(const struct subject *subject, const char *field, const char *value)
{
    struct patch patch = patch_begin(subject);
    patch_constraint(&patch, field, value);
    return patch_finish(&patch);
}

const char *fix_remove_constraint(const struct subject *subject)
{
    struct patch patch = patch_begin(subject);
    patch_set(&patch, constraint_path(&patch), NULL);
    return patch_finish(&patch);
}

struct labels fix_lasting_labels(const struct subject *subject, const struct pod_info *info)
{
    static const char *const endings[] = {"-hash",    "/pod-name", "-index",        "job-name",
                                          "/version", "sh/chart",  "controller-uid"};
    struct VEC(struct label) kept = {0};
    EACH (label, info->pod->meta.labels) {
        bool passing = label_is_set_by_binding(label->key);
        for (size_t i = 0; i < COUNT_OF(endings); i++)
            passing |= text_ends(label->key, endings[i]);
        if (!passing)
            VEC_PUSH(&subject->survey->scratch, &kept, *label);
    }
    return (struct labels){kept.items, kept.count};
}

struct labels fix_own_labels(const struct subject *subject, const struct pod_info *stranger)
{
    const struct owner *owner = top_owner(subject);
    const struct labels candidates[] = {
        owner && owner->selector ? owner->selector->match_labels : (struct labels){0},
        fix_lasting_labels(subject, subject->next),
    };
    for (size_t i = 0; i < COUNT_OF(candidates); i++)
        if (candidates[i].count &&
            !(stranger && labels_contain(stranger->pod->meta.labels, candidates[i])))
            return candidates[i];
    return (struct labels){0};
}

const char *fix_invented_label(const struct subject *subject)
{
    return arena_printf(&subject->survey->scratch, "%.*s", LABEL_VALUE_LIMIT,
                        subject->workload->name);
}

const char *fix_own_selector(const struct subject *subject, const struct pod_info *stranger,
                             const char **label)
{
    struct arena *scratch = &subject->survey->scratch;
    struct labels labels = fix_own_labels(subject, stranger);
    struct label invented = {LABEL_OF_LAST_RESORT, fix_invented_label(subject)};
    *label = labels.count ? NULL : invented.value;
    if (!labels.count)
        labels = (struct labels){&invented, 1};
    struct buffer out = {0};
    buffer_add_text(&out, "matchLabels:\n");
    EACH (each, labels)
        buffer_printf(&out, "  %s: %s\n", fix_scalar(subject, each->key),
                      fix_scalar(subject, each->value));
    return buffer_finish(&out, scratch);
}

void patch_label(struct patch *patch, const char *label)
{
    if (label)
        patch_set(patch, "metadata/labels/" LABEL_OF_LAST_RESORT,
                  fix_scalar(patch->subject, label));
}

/* `words` ends in NULL. */
static const char *command_of(const struct subject *subject, const char *const *words)
{
    struct buffer command = {0};
    for (; *words; words++)
        fix_add_word(&command, *words);
    return buffer_finish(&command, subject->survey->arena);
}

#define COMMAND(subject, ...) command_of(subject, (const char *[]){__VA_ARGS__, NULL})

/* The cluster knows nothing of the manifests' pods. `removed` selects nodes, or is NULL. */
static const char *simulate_manifests(const struct subject *subject, const char *removed)
{
    struct buffer command = {0};
    buffer_add_text(&command,
                    COMMAND(subject, "respread", "simulate", "-n", subject->workload->namespace));
    EACH_POINTER (path, subject->survey->audit->proposal->manifests.paths) {
        fix_add_word(&command, "-f");
        fix_add_word(&command, path);
    }
    if (removed) {
        fix_add_word(&command, "--remove");
        fix_add_word(&command, removed);
    }
    return buffer_finish(&command, subject->survey->arena);
}

const char *fix_explain(const struct subject *subject, const struct pod_info *pod)
{
    if (proposal_placed(subject->survey->audit, subject->workload))
        return simulate_manifests(subject, NULL);
    return COMMAND(subject, "respread", "explain", "-n", subject->workload->namespace,
                   pod->pod->meta.name);
}

const char *fix_dry_run(const struct subject *subject)
{
    if (proposal_placed(subject->survey->audit, subject->workload))
        return simulate_manifests(subject, NULL);
    return COMMAND(subject, "respread", "--dry-run", "-n", subject->workload->namespace);
}

const char *fix_simulate_loss(const struct subject *subject, const struct outage *outage)
{
    const struct audit *audit = subject->survey->audit;
    const char *nodes = SAY(subject, "%s=%s", audit->topology->key, outage->domain);
    return audit->proposal ? simulate_manifests(subject, nodes)
                           : COMMAND(subject, "respread", "simulate", "--remove", nodes);
}

const char *fix_show_operator(const struct subject *subject, const struct meta *object)
{
    const struct owner_reference *owner = meta_operator(object);
    const char *slash = strchr(owner->api_version, '/');
    const char *kind = slash ? SAY(subject, "%s.%.*s", owner->kind,
                                   (int)(slash - owner->api_version), owner->api_version)
                             : owner->kind;
    struct buffer command = {0};
    fix_add_kubectl(&command, object->namespace, "get", kind + strspn(kind, "-"), owner->name);
    fix_add_word(&command, "--output=yaml");
    return buffer_finish(&command, subject->survey->arena);
}

const char *fix_soft_constraint(const struct subject *subject, const char *key,
                                const char *selector)
{
    return SAY(
        subject,
        "maxSkew: 1\ntopologyKey: %s\nwhenUnsatisfiable: ScheduleAnyway\nlabelSelector:\n%s%s",
        fix_scalar(subject, key), fix_indent(subject, selector, 2),
        text_eq(subject->workload->kind, "Deployment") ? "matchLabelKeys: [" LABEL_TEMPLATE_HASH
                                                         "]\n"
                                                       : "");
}
