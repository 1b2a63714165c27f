export void grey(uniform int count, const uniform unsigned int8 rgb[], uniform unsigned int8 out[]) {
    foreach (i = 0 ... count) {
        unsigned int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
        out[i] = (77 * r + 150 * g + 29 * b + 128) >> 8;
    }
}
