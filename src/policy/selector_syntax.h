/* What Kubernetes accepts as the key and value of a label, and as a namespace's name. */
#ifndef RESPREAD_POLICY_SELECTOR_SYNTAX_H
#define RESPREAD_POLICY_SELECTOR_SYNTAX_H

#include "respread/policy.h"

bool label_key_is_valid(const char *key);
bool label_value_is_valid(const char *value);
bool namespace_name_is_valid(const char *name);

#endif
