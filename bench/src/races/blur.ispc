static inline unsigned int row(const uniform unsigned int8 image[], int at) {
    return (unsigned int)image[at - 1] + 2 * (unsigned int)image[at] + (unsigned int)image[at + 1];
}

export void blur(uniform int width, uniform int height, const uniform unsigned int8 image[],
                 uniform unsigned int8 out[]) {
    for (uniform int y = 1; y < height - 1; y++) {
        foreach (x = 1 ... width - 1) {
            int at = y * width + x;
            out[at] = (row(image, at - width) + 2 * row(image, at) + row(image, at + width) + 8) >> 4;
        }
    }
}
