export void multiply(uniform int n, const uniform float a[], const uniform float b[], uniform float out[]) {
    for (uniform int row = 0; row < n; row++) {
        foreach (column = 0 ... n) {
            float sum = 0.0f;
            for (uniform int k = 0; k < n; k++)
                sum += a[row * n + k] * b[k * n + column];
            out[row * n + column] = sum;
        }
    }
}
