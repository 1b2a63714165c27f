export uniform int dot_bytes(uniform int count, const uniform int8 a[], const uniform int8 b[]) {
    int sum = 0;
    foreach (i = 0 ... count) {
        sum += (int)a[i] * (int)b[i];
    }
    return reduce_add(sum);
}
