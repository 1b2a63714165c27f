export void divide(uniform int count, uniform unsigned int divisor, const uniform unsigned int xs[],
                   uniform unsigned int out[]) {
    foreach (i = 0 ... count) {
        out[i] = xs[i] / divisor;
    }
}
