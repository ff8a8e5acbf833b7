/* What `kubectl cluster-info dump` writes: documents, with the pods' logs between them. */
#ifndef RESPREAD_CLUSTER_DUMP_H
#define RESPREAD_CLUSTER_DUMP_H

#include "respread/document.h"

/* As document_stream, but passes over any logs. Their lines still count in positions. */
MUST_CHECK bool cluster_dump_stream(FILE *in, const char *name, const struct doc_visitor *visitor,
                                    struct error *error);

#endif
