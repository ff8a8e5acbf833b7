/* Turns the words of a command line into a command and its options. */
#include <arpa/inet.h>
#include <glib.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "flags.h"
#include "respread/clock.h"
#include "respread/release.h"
#include "respread/spelling.h"

struct given {
    const struct flag *flag;
    bool ignored;
    const char *value;
};

struct parser {
    struct invocation *invocation;
    struct texts words;
    size_t next;
    struct VEC(struct given) given;
    struct VEC(const char *) plain; /* the words that are no flags */
    struct error *error;
};

#define refuse(parser, ...) error_set((parser)->error, ERROR_INPUT, __VA_ARGS__)
#define warn(invocation, ...)                                                                      \
    VEC_PUSH(&(invocation)->arena, &(invocation)->warnings,                                        \
             arena_printf(&(invocation)->arena, __VA_ARGS__))

static bool parse_switch(const char *text, bool *on)
{
    static const char *const yes[] = {"true", "True", "TRUE", "t", "T", "1"};
    static const char *const no[] = {"false", "False", "FALSE", "f", "F", "0"};
    *on = texts_have((struct texts){yes, COUNT_OF(yes)}, text);
    return *on || texts_have((struct texts){no, COUNT_OF(no)}, text);
}

/* `name` is NULL for a flag that was given by its letter. */
static bool find_flag(const char *name, char letter, struct given *found)
{
    EACH (group, flag_groups_all())
        EACH (flag, group->flags)
            if (name ? text_eq(flag->name, name) : flag->letter == letter) {
                *found = (struct given){flag, group->ignored, NULL};
                return true;
            }
    return false;
}

static bool refuse_unknown(struct parser *parser, const char *dashes, const char *name)
{
    const char *successor = flag_successor(name);
    if (successor)
        return refuse(parser, "descheduler dropped --%s; use %s", name, successor);
    struct spelling spelling = {.typed = name};
    const char *longer = NULL;
    EACH (group, flag_groups_all())
        EACH (flag, group->flags) {
            spelling_offer(&spelling, flag->name);
            if (!longer && strlen(name) > 3 &&
                (text_starts(flag->name, name) || text_ends(flag->name, name)))
                longer = flag->name;
        }
    const char *meant = spelling.meant ? spelling.meant : longer;
    if (meant)
        return refuse(parser, "unknown flag %s%s; did you mean --%s?", dashes, name, meant);
    return refuse(parser, "unknown flag %s%s; see respread --help", dashes, name);
}

/* --name, --name=value, -x, -x=value or -xvalue. */
static bool split_flag(struct parser *parser, const char *word, struct given *given)
{
    bool is_long = word[1] == '-';
    const char *start = word + 1 + is_long;
    size_t length = strcspn(start, "=");
    char *name = arena_text_n(&parser->invocation->arena, start, length);
    for (char *at = name; (at = strchr(at, '_'));)
        *at = '-';

    if (is_long) {
        if (!find_flag(name, 0, given))
            return refuse_unknown(parser, "--", name);
        given->value = start[length] ? start + length + 1 : NULL;
        return true;
    }
    /* -namespace is a long flag short of a dash, not -n amespace. */
    if ((length > 1 && find_flag(name, 0, given)) || !find_flag(NULL, *start, given))
        return refuse_unknown(parser, "-", name);
    given->value = start[1] ? start + 1 + (start[1] == '=') : NULL;
    return true;
}

static bool take_flag(struct parser *parser, const char *word)
{
    struct given given;
    if (!split_flag(parser, word, &given))
        return false;
    const char *name = given.flag->name;
    const char *next =
        parser->next < parser->words.count ? parser->words.items[parser->next] : NULL;
    if (!given.value && given.flag->type == FLAG_SWITCH) {
        if (text_eq(next, "true") || text_eq(next, "false"))
            return refuse(parser, "--%s takes its value after =, as in --%s=%s", name, name, next);
        given.value = "true";
    } else if (!given.value) {
        /* Swallowing a forgotten value's neighbour could swallow --dry-run. */
        if (!next || text_starts(next, "--"))
            return refuse(parser, "--%s needs a value", name);
        given.value = next;
        parser->next++;
    }
    VEC_PUSH(&parser->invocation->arena, &parser->given, given);
    return true;
}

static bool sort_words(struct parser *parser)
{
    bool flags_ended = false;
    while (parser->next < parser->words.count) {
        const char *word = parser->words.items[parser->next++];
        if (flags_ended || word[0] != '-' || !word[1])
            VEC_PUSH(&parser->invocation->arena, &parser->plain, word);
        else if (text_eq(word, "--"))
            flags_ended = true;
        else if (!take_flag(parser, word))
            return false;
    }
    return true;
}

static bool find_choice(struct parser *parser, const struct flag *flag, const char *value,
                        unsigned *place)
{
    struct buffer all = {0};
    for (*place = 0; flag->choices[*place] && !text_eq(flag->choices[*place], value); ++*place)
        buffer_printf(&all, "%s%s", *place ? ", " : "", flag->choices[*place]);
    const char *choices = buffer_finish(&all, &parser->invocation->arena);
    return flag->choices[*place] ||
           refuse(parser, "--%s: \"%s\" is not one of %s", flag->name, value, choices);
}

static bool parse_integer(struct parser *parser, const struct flag *flag, const char *value,
                          int64_t *number)
{
    if (text_to_int(value, number) && (*number >= 0 || text_eq(value, flag->fallback)) &&
        (!flag->most || *number <= flag->most))
        return true;
    if (flag->most)
        return refuse(parser, "--%s: \"%s\" is not a whole number from 0 to %" PRId64, flag->name,
                      value, flag->most);
    return refuse(parser, "--%s: \"%s\" is not a whole number from 0 up", flag->name, value);
}

static bool parse_number(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return !*end && isfinite(*number);
}

static void append_text(struct arena *arena, struct texts *texts, const char *text)
{
    const char **items = ARENA_ARRAY(arena, const char *, texts->count + 1);
    for (size_t i = 0; i < texts->count; i++)
        items[i] = texts->items[i];
    items[texts->count] = text;
    *texts = (struct texts){items, texts->count + 1};
}

/* kubectl's --dry-run says where it is made. */
static const char *in_own_words(const struct flag *flag, const char *value)
{
    if (flag->field != offsetof(struct options, dry_run))
        return value;
    return text_eq(value, "client") || text_eq(value, "server") ? "true" : value;
}

static bool set_flag(struct parser *parser, const struct flag *flag, const char *value)
{
    struct options unused = {0};
    void *field = flag->field == FLAG_NO_FIELD ? (char *)&unused
                                               : (char *)&parser->invocation->options + flag->field;
    unsigned place = 0;
    if (!*value && !flag->may_be_empty)
        return refuse(parser, "--%s needs a value", flag->name);
    if (flag->choices && !find_choice(parser, flag, value, &place))
        return false;

    switch (flag->type) {
    case FLAG_SWITCH:
        return parse_switch(in_own_words(flag, value), field) ||
               refuse(parser, "--%s: \"%s\" is neither true nor false", flag->name, value);
    case FLAG_TEXT:
        *(const char **)field = *value || flag->fallback ? value : NULL;
        return true;
    case FLAG_TEXTS:
        append_text(&parser->invocation->arena, field, value);
        return true;
    case FLAG_INTEGER:
        return parse_integer(parser, flag, value, field);
    case FLAG_NUMBER:
        return parse_number(value, field) ||
               refuse(parser, "--%s: \"%s\" is not a number", flag->name, value);
    case FLAG_DURATION:
        return clock_parse_duration(value, field) ||
               refuse(parser, "--%s: \"%s\" is not a duration such as 90s, 5m or 1h30m", flag->name,
                      value);
    case FLAG_TIME:
        return clock_parse_time(value, field) ||
               refuse(parser, "--%s: \"%s\" is not a time such as 2025-01-31T12:00:00Z", flag->name,
                      value);
    case FLAG_CHOICE:
        *(unsigned *)field = place;
        return true;
    }
    return false;
}

static bool switched_on(const struct parser *parser, const char *name)
{
    bool on = false;
    EACH (given, parser->given)
        if (text_eq(given->flag->name, name) && !parse_switch(given->value, &on))
            on = false;
    return on;
}

static bool refuse_misplaced(struct parser *parser, const struct flag *flag)
{
    const char *names = command_names(flag->commands, &parser->invocation->arena);
    return refuse(parser, "%s does not take --%s, which is for %s",
                  parser->invocation->command->name, flag->name, names);
}

static bool set_flags(struct parser *parser)
{
    struct invocation *invocation = parser->invocation;
    EACH (group, flag_groups_all())
        EACH (flag, group->flags)
            if (flag->fallback && !set_flag(parser, flag, flag->fallback))
                return false;
    const struct options defaults = invocation->options;

    EACH (given, parser->given) {
        if (!(given->flag->commands & invocation->command->id))
            return refuse_misplaced(parser, given->flag);
        if (given->ignored)
            warn(invocation, "--%s has no effect: %s", given->flag->name, given->flag->help);
        else if (!set_flag(parser, given->flag, given->value))
            return false;
    }
    /* As with Kubernetes' own clients, 0 asks for the default. */
    if (invocation->options.qps == 0)
        invocation->options.qps = defaults.qps;
    if (!invocation->options.burst)
        invocation->options.burst = defaults.burst;
    return true;
}

static bool check_inputs(struct parser *parser)
{
    const struct options *options = &parser->invocation->options;
    size_t from_stdin = 0;
    const char *const paths[] = {options->snapshot, options->policy.file,
                                 options->scheduler_config};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        from_stdin += text_eq(paths[i], "-");
    EACH (path, options->filenames)
        from_stdin += text_eq(*path, "-");
    if (parser->invocation->command->id == COMMAND_APPLY)
        from_stdin += texts_have(options->arguments, "-");
    if (from_stdin > 1)
        return refuse(parser, "only one input can come from stdin");
    if (options->now_ms != UNSET && !options->snapshot)
        return refuse(parser, "--now needs --snapshot: a live cluster has its own time");
    if (options->kubernetes_version &&
        !release_parse(options->kubernetes_version, &(struct release){0}))
        return refuse(parser,
                      "--kubernetes-version: \"%s\" is not a version such as 1.36 or v1.36.2",
                      options->kubernetes_version);
    if (options->snapshot && (options->kubeconfig || options->context))
        warn(parser->invocation, "--%s has no effect: the cluster is read from --snapshot",
             options->kubeconfig ? "kubeconfig" : "context");
    return true;
}

static bool check_serving(struct parser *parser)
{
    struct options *options = &parser->invocation->options;
    struct in6_addr address;
    if (inet_pton(AF_INET, options->bind_address, &address) != 1 &&
        inet_pton(AF_INET6, options->bind_address, &address) != 1)
        return refuse(parser, "--bind-address: \"%s\" is not an IP address", options->bind_address);
    if (!options->tls_cert_file != !options->tls_private_key_file)
        return refuse(parser, "--tls-cert-file and --tls-private-key-file go together");
    if (strcmp(options->tls_min_version, "VersionTLS12") < 0) {
        warn(parser->invocation, "--tls-min-version=%s has no effect: TLS 1.2 is the oldest served",
             options->tls_min_version);
        options->tls_min_version = "VersionTLS12";
    }
    if (options->pushgateway && !text_starts(options->pushgateway, "http://") &&
        !text_starts(options->pushgateway, "https://"))
        return refuse(parser, "--pushgateway must begin with http:// or https://");
    return true;
}

static bool check_election(struct parser *parser)
{
    const struct options *options = &parser->invocation->options;
    if (!options->interval_ms)
        return refuse(parser, "--leader-elect needs --descheduling-interval");
    if (!options->retry_period_ms)
        return refuse(parser, "--leader-elect-retry-period must be above 0");
    if (options->lease_duration_ms <= options->renew_deadline_ms)
        return refuse(parser,
                      "--leader-elect-lease-duration must exceed --leader-elect-renew-deadline");
    if (options->renew_deadline_ms - options->retry_period_ms <= options->retry_period_ms / 5)
        return refuse(parser, "--leader-elect-renew-deadline must exceed 1.2 times "
                              "--leader-elect-retry-period");
    return true;
}

/* One NAME=BOOL. EvictionsInBackground is descheduler's only gate, and its own setting outranks
 * that of AllAlpha. */
static bool set_feature_gate(struct parser *parser, char *gate, bool *named)
{
    char *value = strchr(gate, '=');
    bool on, *background = &parser->invocation->options.evictions_in_background;
    if (!value || !parse_switch(g_strchug(value + 1), &on))
        return refuse(parser, "--feature-gates: \"%s\" is not NAME=true or NAME=false", gate);
    *value = '\0';
    bool own = text_eq(g_strchomp(gate), "EvictionsInBackground");
    if (own || (text_eq(gate, "AllAlpha") && !*named))
        *background = on;
    *named |= own;
    return true;
}

static bool check_feature_gates(struct parser *parser)
{
    bool good = true, named = false;
    EACH (list, parser->invocation->options.feature_gates) {
        char **gates = g_strsplit(*list, ",", -1);
        for (char **gate = gates; good && *gate; gate++)
            good = !*g_strstrip(*gate) || set_feature_gate(parser, *gate, &named);
        g_strfreev(gates);
    }
    return good;
}

static bool check_run(struct parser *parser)
{
    struct options *options = &parser->invocation->options;
    if (options->snapshot && options->interval_ms)
        return refuse(parser, "--descheduling-interval needs a live cluster, not --snapshot");
    if (!options->cycle_timeout_ms)
        return refuse(parser, "--cycle-timeout must be above 0");
    if (!check_feature_gates(parser) || !check_serving(parser) ||
        (options->leader_elect && !check_election(parser)))
        return false;
    if (!options->dry_run && !options->policy.file)
        return refuse(parser, "evicting needs --policy-config-file; to look without one, add "
                              "--dry-run, or see respread --help");
    if (options->interval_ms && options->log_format == LOG_FORMAT_PLAIN)
        options->log_format = LOG_FORMAT_STAMPED;
    return true;
}

static bool check_command(struct parser *parser)
{
    const struct subcommand *command = parser->invocation->command;
    struct options *options = &parser->invocation->options;
    options->dry_run |= options->snapshot != NULL;
    if (options->arguments.count > command->most_arguments)
        return refuse(parser, "unexpected argument \"%s\"; see respread help %s",
                      options->arguments.items[command->most_arguments], command->name);
    if (options->arguments.count < command->fewest_arguments)
        return refuse(parser, "usage: respread %s %s", command->name, command->arguments);
    if (command->id == COMMAND_SIMULATE && !options->filenames.count && !options->drain.count &&
        !options->remove.count)
        return refuse(parser, "simulate needs -f MANIFEST, --drain NODES or --remove NODES");
    if (options->tenant_policy && !options->namespace)
        return refuse(parser, "--tenant-policy needs -n NAMESPACE");
    if (command->id == COMMAND_DRAIN && !options->arguments.count == !options->selector)
        return refuse(parser, "drain needs either the names of nodes or -l SELECTOR");
    if (options->output > command->last_output)
        return refuse(parser, "%s writes text or json, not html", command->name);
    return check_inputs(parser) && (command->id != COMMAND_RUN || check_run(parser));
}

bool invocation_parse(struct invocation *invocation, struct texts words, struct error *error)
{
    struct parser parser = {.invocation = invocation, .words = words, .error = error};
    struct options *options = &invocation->options;
    *options = (struct options){.now_ms = UNSET, .replicas = UNSET};
    invocation->command = commands_all().items;
    if (!sort_words(&parser))
        return false;
    if (parser.plain.count) {
        if (!command_find(parser.plain.items[0], &invocation->command, error))
            return false;
        options->arguments = (struct texts){parser.plain.items + 1, parser.plain.count - 1};
    }

    if (switched_on(&parser, "help")) {
        options->arguments = (struct texts){parser.plain.items, MIN(parser.plain.count, 1)};
        return command_find("help", &invocation->command, error);
    }
    if (!set_flags(&parser))
        return false;
    if (switched_on(&parser, "version"))
        return command_find("version", &invocation->command, error);
    return check_command(&parser);
}
