#include "fuzz.h"

#include "respread/quantity.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    int64_t milli, again;
    if (quantity_parse((const char *)data, size, &milli)) {
        struct buffer text = {0};
        quantity_format(milli, &text);
        require(quantity_parse(text.bytes, text.length, &again) && again == milli,
                "it reads back as the same amount");
        buffer_free(&text);
    }
    return 0;
}
