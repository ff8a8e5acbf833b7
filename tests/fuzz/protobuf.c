#include "answers.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    read_answer(ENCODING_PROTOBUF, (const char *)data, size);
    return 0;
}
