export void collatz(uniform int count, const uniform unsigned int starts[], uniform unsigned int out[]) {
    foreach (i = 0 ... count) {
        unsigned int n = starts[i], steps = 0;
        while (n != 1) {
            n = (n & 1) == 0 ? n >> 1 : 3 * n + 1;
            steps++;
        }
        out[i] = steps;
    }
}
