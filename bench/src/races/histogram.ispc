// `bins[bytes[i]]++` in a `foreach` loses counts when lanes collide. These two do not.

export void one_by_one(uniform int count, const uniform unsigned int8 bytes[],
                       uniform unsigned int bins[]) {
    for (uniform int i = 0; i < count; i++)
        bins[bytes[i]]++;
}

export void bins_for_each_lane(uniform int count, const uniform unsigned int8 bytes[],
                               uniform unsigned int bins[]) {
    int own[256];
    for (uniform int bin = 0; bin < 256; bin++)
        own[bin] = 0;
    foreach (i = 0 ... count) {
        own[(int)bytes[i]]++;
    }
    for (uniform int bin = 0; bin < 256; bin++)
        bins[bin] += reduce_add(own[bin]);
}
