export void bounce(uniform float dt, uniform int count, uniform float particles[][6]) {
    foreach (i = 0 ... count) {
        for (uniform int axis = 0; axis < 3; axis++) {
            float speed = particles[i][3 + axis] - (axis == 1 ? 9.75f * dt : 0.0f);
            float place = particles[i][axis] + speed * dt;
            particles[i][axis] = clamp(place, -1.0f, 1.0f);
            particles[i][3 + axis] = select(abs(place) > 1.0f, -speed, speed);
        }
    }
}
