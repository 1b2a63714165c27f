static inline float apply(const uniform float row[], float x, float y, float z) {
    return row[0] * x + row[1] * y + row[2] * z + row[3];
}

export void transform(const uniform float matrix[], uniform int count, uniform float points[], uniform float out[]) {
    uniform int whole = count - count % programCount;
    for (uniform int i = 0; i < whole; i += programCount) {
        float x, y, z;
        aos_to_soa3(&points[3 * i], &x, &y, &z);
        soa_to_aos3(apply(matrix, x, y, z), apply(matrix + 4, x, y, z), apply(matrix + 8, x, y, z), &out[3 * i]);
    }
    foreach (i = whole ... count) {
        float x = points[3 * i], y = points[3 * i + 1], z = points[3 * i + 2];
        for (uniform int c = 0; c < 3; c++)
            out[3 * i + c] = apply(matrix + 4 * c, x, y, z);
    }
}
