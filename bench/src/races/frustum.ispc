export void cull(const uniform float planes[][4], uniform int count, const uniform float xs[],
                 const uniform float ys[], const uniform float zs[], const uniform float radii[],
                 uniform unsigned int8 out[]) {
    foreach (i = 0 ... count) {
        float x = xs[i], y = ys[i], z = zs[i], radius = radii[i];
        bool visible = true;
        for (uniform int p = 0; p < 6; p++)
            visible = and(visible, planes[p][0] * x + planes[p][1] * y + planes[p][2] * z + planes[p][3] > -radius);
        out[i] = visible ? 1 : 0;
    }
}
