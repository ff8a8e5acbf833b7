#include "answers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_answer(ENCODING_JSON, (const char *)data, size);
    return 0;
}
