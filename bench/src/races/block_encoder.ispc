static inline int channel(unsigned int pixel, uniform int c) { return (pixel >> (8 * c)) & 255; }

static inline unsigned int pack(int colour[3]) {
    return (colour[0] >> 3 << 11) | (colour[1] >> 2 << 5) | (colour[2] >> 3);
}

export void encode(uniform int columns, uniform int rows, const uniform unsigned int image[],
                   uniform unsigned int out[]) {
    for (uniform int y = 0; y < rows; y++) {
        foreach (x = 0 ... columns) {
            unsigned int block[16];
            int low[3] = {255, 255, 255}, high[3] = {0, 0, 0}, axis[3], length = 0;
            for (uniform int p = 0; p < 16; p++) {
                block[p] = image[(4 * y + p / 4) * 4 * columns + 4 * x + p % 4];
                for (uniform int c = 0; c < 3; c++) {
                    low[c] = min(low[c], channel(block[p], c));
                    high[c] = max(high[c], channel(block[p], c));
                }
            }
            for (uniform int c = 0; c < 3; c++) {
                axis[c] = high[c] - low[c];
                length += axis[c] * axis[c];
            }
            unsigned int bits = 0;
            for (uniform int p = 0; p < 16; p++) {
                int along = 0;
                for (uniform int c = 0; c < 3; c++)
                    along += (channel(block[p], c) - low[c]) * axis[c];
                along *= 6;
                unsigned int code = along < length ? 1 : along < 3 * length ? 3 : along < 5 * length ? 2 : 0;
                bits |= code << (2 * p);
            }
            out[2 * (y * columns + x)] = pack(high) | (pack(low) << 16);
            out[2 * (y * columns + x) + 1] = bits;
        }
    }
}
