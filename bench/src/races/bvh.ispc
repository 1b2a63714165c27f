struct Ray {
    Vec3 origin, direction;
};

struct Triangle {
    Vec3 corner, edges[2];
};

struct Node {
    Vec3 low, high;
    int first, count;
};

static inline bool is_hit(Vec3 low, Vec3 high, Vec3 origin, Vec3 inverse, float limit) {
    Vec3 a = (low - origin) * inverse, b = (high - origin) * inverse;
    float near = max(max(max(min(a.x, b.x), min(a.y, b.y)), min(a.z, b.z)), 0.0f);
    float far = min(min(min(max(a.x, b.x), max(a.y, b.y)), max(a.z, b.z)), limit);
    return near <= far;
}

static inline bool intersects(const Triangle &triangle, const Ray &ray, float &distance) {
    Vec3 offset = ray.origin - triangle.corner, across = cross(ray.direction, triangle.edges[1]);
    float scale = 1.0f / dot3(triangle.edges[0], across);
    Vec3 up = cross(offset, triangle.edges[0]);
    float u = dot3(offset, across) * scale, v = dot3(ray.direction, up) * scale;
    distance = dot3(triangle.edges[1], up) * scale;
    return (u >= 0.0f) & (v >= 0.0f) & (u + v <= 1.0f) & (distance > 0.0f);
}

// Gives the nearest triangle or -1, and lowers `limit` to its distance.
static inline int nearest_hit(const uniform Node nodes[], const uniform Triangle triangles[],
                              const Ray &ray, float &limit) {
    Vec3 inverse = vec3(1.0f / ray.direction.x, 1.0f / ray.direction.y, 1.0f / ray.direction.z);
    int nearest = -1, stack[32], depth = 1;
    stack[0] = 0;
    while (depth > 0) {
        int at = stack[--depth];
        if (!is_hit(nodes[at].low, nodes[at].high, ray.origin, inverse, limit))
            continue;
        int first = nodes[at].first, count = nodes[at].count;
        if (count == 0) {
            stack[depth] = first;
            stack[depth + 1] = first + 1;
            depth += 2;
        }
        for (int k = first; k < first + count; k++) {
            Triangle triangle = triangles[k];
            float distance;
            if (intersects(triangle, ray, distance) && distance < limit) {
                nearest = k;
                limit = distance;
            }
        }
    }
    return nearest;
}

export void trace(const uniform Node nodes[], const uniform Triangle triangles[],
                  uniform int count, const uniform Ray rays[], uniform float out[]) {
    foreach (i = 0 ... count) {
        Ray ray = rays[i];
        float distance = 3.4e38f, light = 0.0f;
        int hit = nearest_hit(nodes, triangles, ray, distance);
        if (hit >= 0) {
            Vec3 normal = normalised(cross(triangles[hit].edges[0], triangles[hit].edges[1]));
            light = abs(dot3(normal, ray.direction)) / (1.0f + distance);
        }
        out[i] = light;
    }
}
