static inline int escape_time(float cx, float cy, uniform int limit) {
    float x = cx, y = cy;
    int n = 0;
    for (; n < limit; n++) {
        if (x * x + y * y > 4.0f)
            break;
        float next_x = x * x - y * y + cx;
        float next_y = 2.0f * x * y + cy;
        // A lane that has escaped never reads these again, so they need no blend.
        unmasked {
            x = next_x;
            y = next_y;
        }
    }
    return n;
}

export void mandelbrot(uniform int width, uniform int height, uniform int limit,
                       uniform int out[]) {
    foreach (y = 0 ... height, x = 0 ... width) {
        float cx = (float)x / width * 3.0f - 2.0f;
        float cy = (float)y / height * 2.0f - 1.0f;
        out[y * width + x] = escape_time(cx, cy, limit);
    }
}
