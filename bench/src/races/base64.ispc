typedef unsigned int word;

static inline word looked_up(const uniform unsigned int8 digits[], int six) { return digits[six]; }

static inline word computed(const uniform unsigned int8 digits[], int six) {
    return six + select(six < 26, 65, select(six < 52, 71, select(six < 62, -4, select(six < 63, -19, -16))));
}

// In whole gangs a lane takes three words and gives four, which needs no gather.
#define ENCODE(name, digit)                                                                        \
    static inline word name##_four(const uniform unsigned int8 digits[], word three) {             \
        int bits = ((three & 255) << 16) | (three & 0xff00) | ((three >> 16) & 255);               \
        word four = 0;                                                                             \
        for (uniform int k = 0; k < 4; k++)                                                        \
            four |= digit(digits, (bits >> (18 - 6 * k)) & 63) << (8 * k);                         \
        return four;                                                                               \
    }                                                                                              \
    export void name(const uniform unsigned int8 digits[], uniform int count,                      \
                     uniform unsigned int8 bytes[], uniform int out[]) {                           \
        uniform int whole = count - count % (4 * programCount);                                    \
        for (uniform int i = 0; i < whole; i += 4 * programCount) {                                \
            int a, b, c;                                                                           \
            aos_to_soa3((uniform int *uniform)(bytes + 3 * i), &a, &b, &c);                        \
            soa_to_aos4((int)name##_four(digits, a), (int)name##_four(digits, ((word)a >> 24) | (b << 8)), \
                        (int)name##_four(digits, ((word)b >> 16) | (c << 16)),                     \
                        (int)name##_four(digits, (word)c >> 8), out + i);                          \
        }                                                                                          \
        foreach (i = whole ... count) {                                                            \
            word low = bytes[3 * i], middle = bytes[3 * i + 1], high = bytes[3 * i + 2];           \
            out[i] = name##_four(digits, low | (middle << 8) | (high << 16));                      \
        }                                                                                          \
    }

ENCODE(by_table, looked_up)
ENCODE(by_arithmetic, computed)
