// Only the last gang has idle lanes, and nothing reads the total after it.
#define PREFIX_SUM(name, scan)                                                                     \
    export void name(uniform int count, const uniform int xs[], uniform int out[]) {               \
        int total = 0;                                                                             \
        foreach (i = 0 ... count) {                                                                \
            int sums = scan(xs[i]);                                                                \
            out[i] = total + sums;                                                                 \
            total += broadcast(sums, programCount - 1);                                            \
        }                                                                                          \
    }

static inline int library_scan(int x) { return exclusive_scan_add(x) + x; }

static inline int add_lane_below(int x, uniform int by) {
    if (by >= programCount)
        return x;
    return x + select(programIndex >= by, shuffle(x, (programIndex - by) & (programCount - 1)), 0);
}

static inline int shifting_scan(int x) {
    x = add_lane_below(add_lane_below(add_lane_below(x, 1), 2), 4);
    return add_lane_below(add_lane_below(add_lane_below(x, 8), 16), 32);
}

PREFIX_SUM(by_library_scan, library_scan)
PREFIX_SUM(by_shifts, shifting_scan)
