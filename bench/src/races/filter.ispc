#define FILTER(name, store)                                                                        \
    export uniform int name(uniform unsigned int limit, uniform int count,                         \
                            const uniform unsigned int xs[], uniform unsigned int out[]) {         \
        uniform int n = 0;                                                                         \
        foreach (i = 0 ... count) {                                                                \
            unsigned int x = xs[i];                                                                \
            if (x < limit)                                                                         \
                n += store(&out[n], x);                                                            \
        }                                                                                          \
        return n;                                                                                  \
    }

static inline uniform int scatter_active(uniform unsigned int out[], unsigned int x) {
    out[exclusive_scan_add((varying int)1)] = x;
    return popcnt((uniform int64)lanemask());
}

FILTER(packed, packed_store_active)
FILTER(packed_without_branches, packed_store_active2)
FILTER(scattered, scatter_active)
