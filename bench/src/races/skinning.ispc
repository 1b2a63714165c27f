struct Vertex {
    Vec3 position, normal;
    int bones[4];
    float weights[4];
};

struct Transform {
    Vec3 axes[3], origin;
};

static inline Vec3 turn(const Transform &t, Vec3 v) {
    return t.axes[0] * v.x + t.axes[1] * v.y + t.axes[2] * v.z;
}

static inline void skin_one(const uniform Transform bones[], const Vertex &vertex, Vec3 &position,
                            Vec3 &normal) {
    Transform blended;
    blended.axes[0] = blended.axes[1] = blended.axes[2] = blended.origin = vec3(0, 0, 0);
    for (uniform int k = 0; k < 4; k++) {
        Transform bone = bones[vertex.bones[k]];
        for (uniform int axis = 0; axis < 3; axis++)
            blended.axes[axis] = blended.axes[axis] + bone.axes[axis] * vertex.weights[k];
        blended.origin = blended.origin + bone.origin * vertex.weights[k];
    }
    position = turn(blended, vertex.position) + blended.origin;
    normal = normalised(turn(blended, vertex.normal));
}

export void skin(const uniform Transform bones[], uniform int count,
                 const uniform Vertex vertices[], uniform Vec3 positions[],
                 uniform Vec3 normals[]) {
    // Whole gangs store with shuffles, and only the tail scatters.
    uniform int whole = count & ~(programCount - 1);
    Vec3 p, n;
    for (uniform int first = 0; first < whole; first += programCount) {
        Vertex vertex = vertices[first + programIndex];
        skin_one(bones, vertex, p, n);
        soa_to_aos3(p.x, p.y, p.z, &positions[first].x);
        soa_to_aos3(n.x, n.y, n.z, &normals[first].x);
    }
    foreach (i = whole ... count) {
        Vertex vertex = vertices[i];
        skin_one(bones, vertex, p, n);
        positions[i] = p;
        normals[i] = n;
    }
}
