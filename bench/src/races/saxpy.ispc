export void saxpy(uniform int count, uniform float a, const uniform float x[], uniform float y[]) {
    foreach (i = 0 ... count) {
        y[i] += a * x[i];
    }
}
