static inline float mix(float a, float b, float t) { return a + (b - a) * t; }

static inline float across(uniform int side, const uniform float voxels[], int at, Vec3 within) {
    return mix(mix(voxels[at], voxels[at + 1], within.x), mix(voxels[at + side], voxels[at + side + 1], within.x),
               within.y);
}

static inline float density(uniform int side, const uniform float voxels[], Vec3 point) {
    int x = point.x, y = point.y, z = point.z;
    int at = (z * side + y) * side + x;
    Vec3 within = point - vec3(x, y, z);
    return mix(across(side, voxels, at, within), across(side, voxels, at + side * side, within), within.z);
}

export void march(uniform int side, const uniform float voxels[], uniform int size, uniform float out[]) {
    uniform float reach = side - 1;
    foreach_tiled (y = 0 ... size, x = 0 ... size) {
        float u = (float)x / size, v = (float)y / size, light = 0.0f, through = 1.0f;
        Vec3 point = vec3(u, v, 0.0f) * reach, step = vec3(0.3f - 0.2f * u, 0.2f - 0.1f * v, 0.7f);
        while (and(through > 0.05f, max(max(point.x, point.y), point.z) < reach)) {
            float absorbed = through * density(side, voxels, point);
            light += absorbed * point.z;
            through -= absorbed;
            point = point + step;
        }
        out[y * size + x] = light;
    }
}
