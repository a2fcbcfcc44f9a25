#include "npuscope/base/json_scan.h"
#include "support/scratch.h"

Test(vector, scans_stop_at_every_byte_that_they_should_wherever_it_lies)
{
    for (int byte = 0; byte < 256; byte++) {
        bool ends_plain = byte < ' ' || byte >= 0x80 || byte == '"' || byte == '\\';
        bool ends_digits = byte < '0' || byte > '9';
        for (size_t at = 0; at < 40; at++) {
            char text[40 + JSON_SCAN_PADDING] = "";
            memset(text, '7', 40);
            text[at] = (char)byte;
            if (json_skip_plain(text) != text + (ends_plain ? at : 40) ||
                json_skip_digits(text) != text + (ends_digits ? at : 40)) {
                cr_assert_fail("byte %d at %zu", byte, at);
            }
        }
    }
}

Test(vector, only_the_bytes_within_the_size_are_compared)
{
    for (size_t size = 0; size <= 32; size++) {
        for (size_t at = 0; at < 32; at++) {
            char a[32] = "";
            char b[32] = "";
            b[at] = '\x80';
            if (vector_equals(a, b, size) != (at >= size)) {
                cr_assert_fail("size %zu, difference at %zu", size, at);
            }
        }
    }
}
