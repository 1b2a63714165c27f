static inline unsigned int mix(unsigned int key, uniform unsigned int seed) {
    unsigned int h = key * 0xcc9e2d51u;
    h = ((h << 15) | (h >> 17)) ^ seed;
    h = (h ^ (h >> 16)) * 0x85ebca6bu;
    h = (h ^ (h >> 13)) * 0xc2b2ae35u;
    return h ^ (h >> 16);
}

export void hash(uniform int count, uniform unsigned int seed, const uniform unsigned int keys[],
                 uniform unsigned int out[]) {
    foreach (i = 0 ... count) {
        out[i] = mix(keys[i], seed);
    }
}
