typedef unsigned int8 byte;

// Each three bytes are gathered as one word, and each four digits are stored as one.
#define ENCODE(name, digit)                                                                        \
    export void name(const uniform byte digits[], uniform int count, const uniform byte bytes[],   \
                     uniform unsigned int out[]) {                                                 \
        foreach (i = 0 ... count) {                                                                \
            unsigned int word = *(const uniform unsigned int *)(bytes + 3 * i), four = 0;          \
            int bits = ((word & 255) << 16) | (word & 0xff00) | ((word >> 16) & 255);              \
            for (uniform int k = 0; k < 4; k++)                                                    \
                four |= digit(digits, (bits >> (18 - 6 * k)) & 63) << (8 * k);                     \
            out[i] = four;                                                                         \
        }                                                                                          \
    }

static inline unsigned int looked_up(const uniform byte digits[], int six) { return digits[six]; }

static inline unsigned int computed(const uniform byte digits[], int six) {
    return six + select(six < 26, 65, select(six < 52, 71, select(six < 62, -4, select(six < 63, -19, -16))));
}

ENCODE(by_table, looked_up)
ENCODE(by_arithmetic, computed)
