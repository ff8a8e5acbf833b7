/* The tables of the command line, which drive parsing, --help, shell completion and the manual. */
#ifndef RESPREAD_CLI_FLAGS_H
#define RESPREAD_CLI_FLAGS_H

#include "cli.h"

enum flag_type {
    FLAG_SWITCH, /* bool; takes a value only after = */
    FLAG_TEXT,
    FLAG_TEXTS, /* may be repeated */
    FLAG_INTEGER,
    FLAG_NUMBER,
    FLAG_DURATION,
    FLAG_TIME,
    FLAG_CHOICE, /* an enum, by the value's place among `choices` */
};

#define FLAG_NO_FIELD SIZE_MAX

struct flag {
    const char *name;
    enum flag_type type;
    unsigned commands; /* those that take it */
    size_t field;      /* its offset in struct options, or FLAG_NO_FIELD */
    const char *value; /* what help calls the value; FILE, DIR and PATH complete as paths */
    const char *help;
    const char *fallback;       /* the default, as one would type it */
    const char *const *choices; /* ends in NULL */
    int64_t most;               /* for an integer; 0 leaves it unbounded */
    char letter;
    bool may_be_empty;
};

struct flag_group {
    const char *title;
    /* descheduler's flags that respread does not act on. Each one's `help` is the reason that its
     * warning gives, and only docs/switching.md lists them. */
    bool ignored;
    struct LIST(struct flag) flags;
};
struct flag_groups LIST(struct flag_group);

struct flag_groups flag_groups_all(void);
/* What took the place of a flag that descheduler has dropped; NULL for any other name. */
const char *flag_successor(const char *name);

struct example {
    enum command_id command; /* whose help shows it */
    const char *purpose;
    const char *line; /* as typed into a shell */
};
struct examples LIST(struct example);

struct examples examples_all(void);

struct variable {
    const char *name;
    const char *help;
};
struct variables LIST(struct variable);

/* What respread reads from the environment. */
struct variables variables_all(void);

struct exit_meaning {
    enum exit_code code;
    const char *meaning;
};
struct exit_meanings LIST(struct exit_meaning);

struct exit_meanings exit_codes_all(void);

/* What a command line asks for. */
struct invocation {
    struct arena arena;
    const struct subcommand *command;
    struct options options;
    struct VEC(const char *) warnings; /* to log once the log is set up */
};

/* `words` are the arguments after the program's name, and are borrowed. Start from a zeroed
 * invocation, and free its arena whatever the result. */
MUST_CHECK bool invocation_parse(struct invocation *invocation, struct texts words,
                                 struct error *error);

MUST_CHECK bool command_find(const char *name, const struct subcommand **command,
                             struct error *error);
/* The commands in `mask`, with commas between them. */
const char *command_names(unsigned mask, struct arena *arena);

#endif
