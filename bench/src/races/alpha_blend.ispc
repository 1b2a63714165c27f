// A pixel is loaded as one word, since its bytes one by one would be gathers.
export void blend(uniform int count, const uniform unsigned int top[], const uniform unsigned int bottom[],
                  uniform unsigned int out[]) {
    foreach (i = 0 ... count) {
        unsigned int over = top[i], under = bottom[i];
        unsigned int alpha = over >> 24, pixel = 0;
        for (uniform int shift = 0; shift < 32; shift += 8) {
            unsigned int sum = ((over >> shift) & 255) * alpha + ((under >> shift) & 255) * (255 - alpha) + 128;
            pixel |= ((sum + (sum >> 8)) >> 8) << shift;
        }
        out[i] = pixel;
    }
}
