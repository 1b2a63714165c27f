static inline float gradient(int hash, float x, uniform float y, uniform float z) {
    int pair = hash & 12;
    float a = pair < 8 ? x : y, b = pair == 0 ? y : z;
    return ((hash & 1) == 0 ? a : -a) + ((hash & 2) == 0 ? b : -b);
}

static inline float blend(float t, float from, float to) {
    return from + (to - from) * (t * t * t * (t * (t * 6.0f - 15.0f) + 10.0f));
}

// The blend along one edge of the cell, whose hash so far is `hash`.
static inline float edge(const uniform int table[], int hash, uniform int cell, float x,
                         uniform float y, uniform float z) {
    return blend(z, gradient(table[(cell + hash) & 255], x, y, z),
                 gradient(table[(cell + hash + 1) & 255], x, y, z - 1.0f));
}

static inline float face(const uniform int table[], int hash, uniform int cell_y,
                         uniform int cell_z, float x, uniform float y, uniform float z) {
    return blend(y, edge(table, table[(cell_y + hash) & 255], cell_z, x, y, z),
                 edge(table, table[(cell_y + hash + 1) & 255], cell_z, x, y - 1.0f, z));
}

static inline float noise(const uniform int table[], float px, uniform float py, uniform float pz) {
    float fx = floor(px);
    float x = px - fx;
    uniform float fy = floor(py), fz = floor(pz);
    uniform float y = py - fy, z = pz - fz;
    int cell_x = (int)fx;
    uniform int cell_y = (int)fy, cell_z = (int)fz;
    return blend(x, face(table, table[cell_x & 255], cell_y, cell_z, x, y, z),
                 face(table, table[(cell_x + 1) & 255], cell_y, cell_z, x - 1.0f, y, z));
}

export void clouds(const uniform int table[], uniform int width, uniform int height,
                   uniform int octaves, uniform float time, uniform float out[]) {
    for (uniform int y = 0; y < height; y++) {
        foreach (x = 0 ... width) {
            float px = x * 0.037f - 3.0f, sum = 0.0f;
            uniform float py = y * 0.037f - 1.0f, pz = time, amplitude = 1.0f;
            for (uniform int octave = 0; octave < octaves; octave++) {
                sum += amplitude * noise(table, px, py, pz);
                px *= 2.0f;
                py *= 2.0f;
                pz *= 2.0f;
                amplitude *= 0.5f;
            }
            out[y * width + x] = sum;
        }
    }
}
