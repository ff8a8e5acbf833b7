/* Builds trees from libyaml's events. */
#ifndef DOCUMENT_YAML_READER_H
#define DOCUMENT_YAML_READER_H

#include "source.h"

/* Reads the rest of `source`, which stands at `start`. With an arena, documents are built whole
 * and stay there; with NULL they are streamed, as document_stream says. */
MUST_CHECK bool yaml_reader_run(struct source *source, struct text_position start,
                                struct arena *arena, const struct doc_visitor *visitor,
                                struct error *error);

#endif
