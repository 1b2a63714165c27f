/* Both C and C++. It prints how far it got. */

#include "kernels.h"
#include "kernels.h"

#include <stdio.h>

#define CHECK(truth) if (!(truth)) return printf("line %d: %s", __LINE__, #truth), 1

enum { COUNT = 101 };

static int buffers(void) {
    float table[] = {0.5f, 1.5f, 2.5f}, out[COUNT + 1];
    uint32_t keys[COUNT];
    for (uint32_t i = 0; i < COUNT; i++) keys[i] = i % 3;
    out[COUNT] = -1;
    CHECK(kernels_look_up(table, 3, keys, COUNT, out, COUNT) == SPMD_OK);
    for (int i = 0; i < COUNT; i++) CHECK(out[i] == table[i % 3]);
    CHECK(out[COUNT] == -1);

    CHECK(kernels_look_up(NULL, 0, NULL, 0, NULL, 0) == SPMD_OK);
    CHECK(kernels_look_up(NULL, 3, keys, COUNT, out, COUNT) == SPMD_NULL);
    CHECK(kernels_look_up(table, 3, keys, 9, (float *)((uintptr_t)out + 1), 9) == SPMD_MISALIGNED);
    CHECK(kernels_look_up(out + 8, 3, keys, 9, out, 9) == SPMD_OVERLAP);
    CHECK(kernels_look_up(table, (size_t)-1, keys, COUNT, out, COUNT) == SPMD_TOO_LONG);
    return 0;
}

static int structs(void) {
    kernels_Particle particles[COUNT], last = {7, {1, 2, 3}, 4, {{5, 6, 7}, {8, 9, 10}}, 11}, next;
    kernels_Vec3 by = {10, 20, 30};
    for (int i = 0; i < COUNT; i++) particles[i] = last, particles[i].class_ = (uint8_t)i;
    CHECK(kernels_push(particles, COUNT, by, 0.5f, last, &next) == SPMD_OK);
    for (int i = 0; i < COUNT; i++) {
        kernels_Particle p = particles[i];
        CHECK(p.place.x == 11 && p.place.z == 33 && p.mass == 4.5f && p.id == 11);
        CHECK(p.history[1][1] == 9 && p.history[1][2] == 6 + i);
    }
    CHECK(next.class_ == 7 && next.id == 12);

    kernels_Pair_f64 pair = {1.5, 2.5};
    kernels_Pair_i8 factors = {-2, 4};
    kernels_Block blocks[] = {{1, -100}, {200, 0}};
    uint16_t first;
    double mixed[2];
    CHECK(kernels_mix(pair, factors, blocks, blocks, 2, &first, mixed) == SPMD_OK);
    CHECK(first == 200 && mixed[0] == -3 && mixed[1] == -90 && sizeof blocks == 64);
    return 0;
}

static int results(void) {
    const uint8_t pixels[][3] = {{9, 9, 9}, {1, 2, 3}, {3, 2, 1}, {4, 4, 4}};
    const uint32_t weights[] = {1, 10, 100};
    size_t at;
    uint32_t least;
    bool truth;
    CHECK(kernels_darkest(pixels, 4, weights, false, &at, &least, &truth) == SPMD_OK);
    CHECK(at == 2 && least == 123 && truth);
    CHECK(do_nothing() == SPMD_OK);
    return 0;
}

int main(void) {
    float out[1];
    uint32_t key = 5;
    if (buffers() || structs() || results()) return 1;
    printf("no panic");
    fflush(stdout);
    CHECK(kernels_look_up(NULL, 0, &key, 1, out, 1) == SPMD_PANIC);
    printf(", and one");
    return buffers();
}
