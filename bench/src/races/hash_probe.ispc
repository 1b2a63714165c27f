export void probe(uniform int size, const uniform unsigned int slots[][2], uniform int count,
                  const uniform unsigned int keys[], uniform unsigned int out[]) {
    uniform int mask = size - 1;
    foreach (i = 0 ... count) {
        unsigned int key = keys[i];
        int at = ((key * 0x9e3779b9u) >> 8) & mask;
        while (true) {
            unsigned int own = slots[at][0];
            if (or(own == key, own == 0))
                break;
            at = (at + 1) & mask;
        }
        out[i] = slots[at][1];
    }
}
