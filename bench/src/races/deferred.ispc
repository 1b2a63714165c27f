export void shade(uniform int lamp_count, const uniform float lamps[][4], uniform int size,
                  const uniform float depths[], const uniform float nx[], const uniform float ny[],
                  uniform unsigned int8 out[]) {
    for (uniform int y = 0; y < size; y++) {
        foreach (x = 0 ... size) {
            int at = y * size + x;
            Vec3 point = vec3((float)x / size - 0.5f, (float)y / size - 0.5f, 1.0f) * depths[at];
            Vec3 normal = normalised(vec3(nx[at], ny[at], -1.0f)), eye = normalised(point);
            float total = 0.0f;
            for (uniform int k = 0; k < lamp_count; k++) {
                uniform float reach = lamps[k][3];
                Vec3 towards = vec3(lamps[k][0], lamps[k][1], lamps[k][2]) - point;
                float square = dot3(towards, towards);
                if (square < reach * reach) {
                    towards = towards * rsqrt(square);
                    float facing = dot3(towards, normal);
                    if (facing > 0.0f) {
                        float shine = pow(max(dot3(normalised(towards - eye), normal), 0.0f), 20.5f);
                        total += (1.0f - square / (reach * reach)) * facing * (0.2f + shine);
                    }
                }
            }
            out[at] = (int)(min(pow(total, 1.0f / 2.2f), 1.0f) * 255.0f);
        }
    }
}
