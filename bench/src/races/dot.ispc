export uniform float dot(uniform int count, const uniform float a[], const uniform float b[]) {
    float sum = 0.0f;
    foreach (i = 0 ... count) {
        sum += a[i] * b[i];
    }
    return reduce_add(sum);
}
