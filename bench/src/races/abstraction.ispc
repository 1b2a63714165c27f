struct Lamp {
    Vec3 position;
    float power;
};

export void light(uniform int lamp_count, const uniform Lamp lamps[], uniform float knee,
                  uniform int count, const uniform float xs[], const uniform float ys[],
                  const uniform float zs[], uniform float out[]) {
    foreach (i = 0 ... count) {
        Vec3 point = vec3(xs[i], ys[i], zs[i]);
        Vec3 normal = normalised(point);
        float total = 0.0f;
        for (uniform int k = 0; k < lamp_count; k++) {
            Vec3 position = lamps[k].position;
            Vec3 towards = position - point;
            float facing = dot3(towards, normal);
            float received = lamps[k].power * facing / (1.0f + dot3(towards, towards));
            total += select(facing > 0.0f, received, 0.0f);
        }
        out[i] = total / (total + knee);
    }
}
