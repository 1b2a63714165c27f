export void by_rows(uniform int rows, const uniform int starts[], const uniform int columns[],
                    const uniform float values[], const uniform float xs[], uniform float out[]) {
    foreach (row = 0 ... rows) {
        float sum = 0.0f;
        int end = starts[row + 1];
        for (int k = starts[row]; k < end; k++)
            sum += values[k] * xs[columns[k]];
        out[row] = sum;
    }
}

export void within_rows(uniform int rows, const uniform int starts[], const uniform int columns[],
                        const uniform float values[], const uniform float xs[], uniform float out[]) {
    for (uniform int row = 0; row < rows; row++) {
        float sum = 0.0f;
        foreach (k = starts[row] ... starts[row + 1]) {
            sum += values[k] * xs[columns[k]];
        }
        out[row] = reduce_add(sum);
    }
}
