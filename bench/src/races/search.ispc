// A `foreach` cannot be left early, so these step through the gangs themselves.

// `packmask` holds only 32 lanes.
static inline uniform int first_lane(bool hits) {
    uniform int64 lanes = 0;
    if (hits)
        lanes = lanemask();
    return count_trailing_zeros(lanes);
}

static inline uniform int search_from(uniform int start, uniform unsigned int8 wanted,
                                      uniform int count, const uniform unsigned int8 text[]) {
    if (count < programCount) {
        for (uniform int i = 0; i < count; i++)
            if (text[i] == wanted)
                return i;
        return -1;
    }
    // The last gang overlaps the one before it, so that none needs a mask.
    for (; start < count; start += programCount) {
        uniform int first = min(start, count - programCount);
        bool hits = text[first + programIndex] == wanted;
        if (any(hits))
            return first + first_lane(hits);
    }
    return -1;
}

export uniform int by_gangs(uniform unsigned int wanted, uniform int count,
                            const uniform unsigned int8 text[]) {
    return search_from(0, wanted, count, text);
}

export uniform int by_four_gangs(uniform unsigned int wanted, uniform int count,
                                 const uniform unsigned int8 text[]) {
    uniform unsigned int8 byte = wanted;
    uniform int start = 0;
    for (; start + 4 * programCount <= count; start += 4 * programCount) {
        const uniform unsigned int8 *uniform block = text + start;
        if (any((block[programIndex] == byte) | (block[programIndex + programCount] == byte) |
                (block[programIndex + 2 * programCount] == byte) |
                (block[programIndex + 3 * programCount] == byte)))
            break;
    }
    return search_from(start, byte, count, text);
}
