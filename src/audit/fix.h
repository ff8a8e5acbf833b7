/* Writes fixes that can be pasted into a shell. Whatever comes from the cluster is quoted, so no
 * name or label can add a command. */
#ifndef AUDIT_FIX_H
#define AUDIT_FIX_H

#include "checks.h"

#define LABEL_TEMPLATE_HASH "pod-template-hash"
/* Given to a workload that no label of its own sets apart. */
#define LABEL_OF_LAST_RESORT "spread-group"

/* Changes to a workload's pod template. They come out as one kubectl patch or, where the template
 * is not kubectl's to change, as YAML for whoever keeps it. */
struct patch {
    const struct subject *subject;
    const struct pod_spec *template; /* NULL if it cannot be patched */
    struct buffer text;
};

struct patch patch_begin(const struct subject *subject);
/* `path` starts at the template, as in spec/affinity, and ends in "-" to append to a list. `value`
 * is YAML, in block style if it ends in a newline; NULL removes what is there. */
void patch_set(struct patch *patch, const char *path, const char *value);
/* Appends to a list that may not be there yet. `item` is block YAML. */
void patch_append(struct patch *patch, const char *path, bool exists, const char *item);
/* Sets a field of the subject's constraint. Call it before any other change. */
void patch_constraint(struct patch *patch, const char *field, const char *value);
NEVER_NULL const char *patch_finish(struct patch *patch);

/* A whole patch of one field of the subject's constraint. */
NEVER_NULL const char *fix_constraint(const struct subject *subject, const char *field,
                                      const char *value);
/* A whole patch that removes it. */
NEVER_NULL const char *fix_remove_constraint(const struct subject *subject);

/* A soft constraint of maxSkew 1, as block YAML. `selector` is from fix_own_selector. */
NEVER_NULL const char *fix_soft_constraint(const struct subject *subject, const char *key,
                                           const char *selector);

/* Where nothing can be patched: commands of respread that tell more. */
NEVER_NULL const char *fix_explain(const struct subject *subject, const struct pod_info *pod);
NEVER_NULL const char *fix_dry_run(const struct subject *subject);
NEVER_NULL const char *fix_simulate_loss(const struct subject *subject,
                                         const struct outage *outage);

/* For an object that has a meta_operator: the kubectl command that shows that one. */
NEVER_NULL const char *fix_show_operator(const struct subject *subject, const struct meta *object);

/* A pod's labels, without those that controllers set for one pod or one revision. */
struct labels fix_lasting_labels(const struct subject *subject, const struct pod_info *info);
/* Labels that select the workload's pods through all its rollouts, and not `stranger` (which may be
 * NULL). Empty if it has none. */
struct labels fix_own_labels(const struct subject *subject, const struct pod_info *stranger);
/* Those labels as a labelSelector in block YAML. If there are none, `label` is set to the value of
 * one that the selector needs, for patch_label. */
NEVER_NULL const char *fix_own_selector(const struct subject *subject,
                                        const struct pod_info *stranger, const char **label);
/* The workload's value for LABEL_OF_LAST_RESORT. */
NEVER_NULL const char *fix_invented_label(const struct subject *subject);
void patch_label(struct patch *patch, const char *label);

/* Each adds a word to a command; the line is continued where it would grow too long. */
void fix_add_word(struct buffer *command, const char *word);
/* kubectl -n NAMESPACE VERB KIND NAME */
void fix_add_kubectl(struct buffer *command, const char *namespace, const char *verb,
                     const char *kind, const char *name);

/* A scalar for YAML that will stand between a shell's single quotes. */
NEVER_NULL const char *fix_scalar(const struct subject *subject, const char *text);
/* Each line, moved right by `spaces`. */
NEVER_NULL const char *fix_indent(const struct subject *subject, const char *lines, int spaces);

#endif
