export void lower_bounds(uniform int size, const uniform float table[], uniform int count,
                         const uniform float keys[], uniform int out[]) {
    foreach (i = 0 ... count) {
        float key = keys[i];
        int low = 0, high = size;
        while (low < high) {
            int middle = (low + high) >> 1;
            if (table[middle] < key)
                low = middle + 1;
            else
                high = middle;
        }
        out[i] = low;
    }
}
