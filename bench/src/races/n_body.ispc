export void pull(uniform int n, const uniform float xs[], const uniform float ys[], const uniform float zs[],
                 const uniform float masses[], uniform float out[]) {
    foreach (i = 0 ... n) {
        Vec3 own = vec3(xs[i], ys[i], zs[i]), sum = vec3(0.0f, 0.0f, 0.0f);
        for (uniform int j = 0; j < n; j++) {
            Vec3 towards = vec3(xs[j], ys[j], zs[j]) - own;
            float inverse = rsqrt(dot3(towards, towards) + 0.01f);
            sum = sum + towards * (masses[j] * inverse * inverse * inverse);
        }
        out[i] = sum.x;
        out[n + i] = sum.y;
        out[2 * n + i] = sum.z;
    }
}
