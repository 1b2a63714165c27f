static inline float draw(unsigned int &state) {
    state = state * 1664525u + 1013904223u;
    return (float)(int)(state >> 8) / 16777216.0f;
}

export void occlude(uniform int sphere_count, const uniform float spheres[][4], uniform int size,
                    uniform int samples, uniform float out[]) {
    for (uniform int y = 0; y < size; y++) {
        foreach (x = 0 ... size) {
            Vec3 origin = vec3((float)x / size, (float)y / size, 0.0f);
            unsigned int state = (unsigned int)(y * size + x) * 0x9e3779b9u;
            float open = 0.0f;
            for (uniform int sample = 0; sample < samples; sample++) {
                float tilt = draw(state), turn = draw(state) * 6.2831853f, nearest = 1.0f;
                Vec3 direction = vec3(cos(turn) * sqrt(tilt), sin(turn) * sqrt(tilt), sqrt(1.0f - tilt));
                for (uniform int k = 0; k < sphere_count; k++) {
                    Vec3 offset = origin - vec3(spheres[k][0], spheres[k][1], spheres[k][2]);
                    float along = dot3(offset, direction);
                    float square = along * along - dot3(offset, offset) + spheres[k][3] * spheres[k][3];
                    if (square > 0.0f) {
                        float t = -along - sqrt(square);
                        if (t > 0.0f)
                            nearest = min(nearest, t);
                    }
                }
                open += nearest;
            }
            out[y * size + x] = open / samples;
        }
    }
}
