export void mix(uniform int count, uniform int gain_a, uniform int gain_b, const uniform int16 a[],
                const uniform int16 b[], uniform int16 out[]) {
    foreach (i = 0 ... count) {
        int sum = (int)a[i] * gain_a + (int)b[i] * gain_b;
        out[i] = clamp(sum >> 8, ~(uniform int)32767, (uniform int)32767);
    }
}
