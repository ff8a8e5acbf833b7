/* The parts that explain and simulate both show. */
#ifndef REPORT_PROSPECTS_REPORT_H
#define REPORT_PROSPECTS_REPORT_H

#include "respread/json_writer.h"
#include "respread/prospects.h"
#include "respread/terminal.h"

/* A row for each group, up to a screenful: how many nodes, what holds of them, and their names. */
void node_groups_write_text(struct node_groups groups, int indent, struct arena *arena,
                            struct terminal *terminal);
/* `text_key` is what to call each group's text. */
void node_groups_write_json(struct node_groups groups, const char *key, const char *text_key,
                            struct json_writer *json);
/* "a=2 b=1 c=0" or, of many domains, "2 in n1 and n7; 0 in n2, n3, n4 and 90 more". */
NEVER_NULL const char *domains_describe(struct domain_tallies domains, struct arena *arena);
void domains_write_json(struct domain_tallies domains, const char *key, struct json_writer *json);
/* "default/batch-0 (priority 10), default/batch-1 (priority 10)" */
NEVER_NULL const char *victims_describe(struct victims victims, struct arena *arena);
void victims_write_json(struct victims victims, struct arena *arena, struct json_writer *json);
void names_write_json(struct names names, const char *key, struct json_writer *json);

#endif
