typedef unsigned int8 byte;

static inline unsigned int channel(int sum) { return clamp(sum >> 8, (uniform int)0, (uniform int)255); }

static inline unsigned int pixel(int luma, int u, int v) {
    int light = 298 * (luma - 16) + 128;
    u -= 128;
    v -= 128;
    return channel(light + 409 * v) | (channel(light - 100 * u - 208 * v) << 8) |
           (channel(light + 516 * u) << 16) | 0xff000000u;
}

export void by_pixels(uniform int width, uniform int height, const uniform byte luma[],
                      const uniform byte us[], const uniform byte vs[], uniform unsigned int out[]) {
    for (uniform int y = 0; y < height; y++) {
        foreach (x = 0 ... width) {
            int at = y / 2 * ((width + 1) / 2) + (x >> 1);
            out[y * width + x] = pixel(luma[y * width + x], us[at], vs[at]);
        }
    }
}

// A lane for each two pixels needs no gather.
export void by_pairs(uniform int width, uniform int height, const uniform byte luma[],
                     const uniform byte us[], const uniform byte vs[], uniform unsigned int out[]) {
    for (uniform int y = 0; y < height; y++) {
        uniform int row = y / 2 * ((width + 1) / 2);
        const uniform unsigned int16 *uniform from = (const uniform unsigned int16 *uniform)(luma + y * width);
        uniform unsigned int64 *uniform to = (uniform unsigned int64 * uniform)(out + y * width);
        foreach (x = 0 ... width / 2) {
            int two = from[x], u = us[row + x], v = vs[row + x];
            to[x] = (unsigned int64)pixel(two & 255, u, v) | ((unsigned int64)pixel(two >> 8, u, v) << 32);
        }
        foreach (x = width / 2 * 2 ... width) {
            out[y * width + x] = pixel(luma[y * width + x], us[row + width / 2], vs[row + width / 2]);
        }
    }
}
