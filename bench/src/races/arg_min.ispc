export uniform int arg_min(uniform int count, const uniform float xs[]) {
    float least = floatbits(0x7f800000);
    int at = 0;
    foreach (i = 0 ... count) {
        float x = xs[i];
        at = select(x < least, i, at);
        least = min(x, least);
    }
    return reduce_min(select(least == reduce_min(least), at, 0x7fffffff));
}
