static inline int nearest(uniform int count, const uniform float centres[][4], float x, float y, float z, float w) {
    float least = 3.4e38f;
    int found = 0;
    for (uniform int k = 0; k < count; k++) {
        float a = x - centres[k][0], b = y - centres[k][1], c = z - centres[k][2], d = w - centres[k][3];
        float square = a * a + b * b + c * c + d * d;
        found = select(square < least, k, found);
        least = min(square, least);
    }
    return found;
}

export void assign(uniform int centre_count, const uniform float centres[][4], uniform int count,
                   uniform float points[], uniform int out[]) {
    uniform int whole = count - count % programCount;
    for (uniform int i = 0; i < whole; i += programCount) {
        float x, y, z, w;
        aos_to_soa4(&points[4 * i], &x, &y, &z, &w);
        out[i + programIndex] = nearest(centre_count, centres, x, y, z, w);
    }
    foreach (i = whole ... count) {
        out[i] = nearest(centre_count, centres, points[4 * i], points[4 * i + 1], points[4 * i + 2], points[4 * i + 3]);
    }
}
