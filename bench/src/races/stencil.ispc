export void stencil(uniform int nx, uniform int ny, uniform int nz, const uniform float weights[],
                    const uniform float before[], const uniform float now[],
                    uniform float next[]) {
    const uniform float w0 = weights[0], w1 = weights[1], w2 = weights[2];
    const uniform int plane = nx * ny;
    foreach (z = 2 ... nz - 2, y = 2 ... ny - 2, x = 2 ... nx - 2) {
        int i = z * plane + y * nx + x;
        float near = now[i - 1] + now[i + 1] + now[i - nx] + now[i + nx] + now[i - plane] +
                     now[i + plane];
        float far = now[i - 2] + now[i + 2] + now[i - 2 * nx] + now[i + 2 * nx] +
                    now[i - 2 * plane] + now[i + 2 * plane];
        next[i] = w0 * now[i] + w1 * near + w2 * far - before[i];
    }
}
